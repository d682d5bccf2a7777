#include "core/support/text.h"
#include "minifier/repro/repro.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kTemplate = R"py({opening}: it exits non-zero while the fault is there.
{usage}"""

{imports}
from pathlib import Path

import torch
{registrations}{user_operators}
path = Path(__file__).resolve().with_name("repro.pt2")
program = {load}
{module}
if __name__ == "__main__":
{run}{judge})py";

constexpr std::string_view kExportUsage = R"py(
It judges repro.pt2. With --export it judges the module below instead, so that you can try changes.
)py";

constexpr std::string_view kRunOwnModule = R"py(    if "--export" in sys.argv:
        path = path.with_name("edited.pt2")
        torch.export.save(torch.export.export(Repro(), inputs), path)
    print("PyTorch returns", Repro()(*inputs), flush=True)
)py";

constexpr std::string_view kRunLoadedModule = R"py(    args, kwargs = program.example_inputs
    module = program.module()
    module.print_readable()
    print("PyTorch returns", module(*args, **kwargs), flush=True)
)py";

constexpr std::string_view kJudgeByCheck =
    R"py(    fxsleuth = shutil.which(os.environ.get("FXSLEUTH", "fxsleuth"))
    if fxsleuth is None:
        sys.exit("cannot find fxsleuth; put it on the PATH or set FXSLEUTH to it")
    sys.exit(subprocess.call([{}]))
)py";

constexpr std::string_view kJudgeByScript = R"py(    script = {}
    sys.exit(subprocess.call(script.replace("{{}}", shlex.quote(str(path))), shell=True))
)py";

std::string judgeSource(const HuntSettings& settings, const Culprit& culprit) {
    if (settings.predicate.kind == PredicateSettings::Kind::Script)
        return fmt::format(kJudgeByScript, quoteLiteral(settings.predicate.script));
    std::vector<std::string> words{"fxsleuth", "\"check\"", "path"};
    for (const std::string& option : checkOptions(settings, culprit))
        words.push_back(quoteLiteral(option));
    return fmt::format(kJudgeByCheck, fmt::join(words, ", "));
}

std::string importsFor(const Culprit& culprit) {
    constexpr std::array kOwners{std::pair{"quantized_decomposed.", "torch.ao.quantization.fx._decomposed"},
                                 std::pair{"litert_torch.", "litert_torch"},
                                 std::pair{"ai_edge_torch.", "ai_edge_torch"}};
    std::string source;
    for (const auto& [prefix, module] : kOwners) {
        if (std::ranges::any_of(culprit.ops, [&](const std::string& op) { return op.starts_with(prefix); }))
            source += fmt::format("import {}  # Registers its operators.\n", module);
    }
    if (culprit.model.allMethods().size() > 1)
        source += "from torch.export.pt2_archive._package import load_pt2\n";
    return source;
}

/// torch cannot load a program before it knows the operators.
std::string loadingSource(const OperatorSources& operators) {
    std::string source = operators.isEmpty() ? "" : "\n";
    for (const fs::path& library : operators.libraries)
        source += fmt::format("torch.ops.load_library({})\n", quoteLiteral(library.string()));
    for (const std::string& module : operators.modules) {
        const fs::path file = module.ends_with(".py") ? module : "";
        if (!file.empty())
            source += fmt::format("sys.path.insert(0, {})\n", quoteLiteral(file.parent_path().string()));
        source += fmt::format("__import__({})\n", quoteLiteral(file.empty() ? module : file.stem().string()));
    }
    return source;
}

} // namespace

std::vector<std::string> checkOptions(const HuntSettings& settings, const Culprit& culprit) {
    std::vector<std::string> options = settings.converter.toArguments();
    std::ranges::copy(culprit.model.options().operators.toArguments(), std::back_inserter(options));
    const auto add = [&](const char* name, std::optional<double> value) {
        if (value)
            options.insert(options.end(), {name, fmt::format("{}", *value)});
    };
    add("--rtol", settings.tolerance.rtol);
    add("--atol", settings.tolerance.atol);
    add("--timeout", settings.timeout ? std::optional(settings.timeout->count()) : std::nullopt);
    return options;
}

std::string reproScript(const HuntResult& result, const Culprit& culprit) {
    const bool hasSeveralMethods = culprit.model.allMethods().size() > 1;
    const auto module = hasSeveralMethods ? std::nullopt : moduleSource(culprit.model.program());
    const std::string load = hasSeveralMethods ? fmt::format("load_pt2(str(path)).exported_programs[{}]",
                                                             quoteLiteral(culprit.model.program().method))
                                               : "torch.export.load(path)";
    const bool isScript = result.settings.predicate.kind == PredicateSettings::Kind::Script;
    return fmt::format(
        kTemplate, fmt::arg("opening", kScriptOpening), fmt::arg("usage", module ? kExportUsage : ""),
        fmt::arg("imports", isScript ? "import shlex\nimport subprocess\nimport sys"
                                     : "import os\nimport shutil\nimport subprocess\nimport sys"),
        fmt::arg("registrations", importsFor(culprit)), fmt::arg("load", load),
        fmt::arg("user_operators", loadingSource(culprit.model.options().operators)),
        fmt::arg("module", module ? "\n\n" + *module : ""),
        fmt::arg("run", module ? kRunOwnModule : kRunLoadedModule),
        fmt::arg("judge", judgeSource(result.settings, culprit)));
}

} // namespace fxsleuth::minifier
