#include "minifier/repro/command_judge.h"

#include "core/converter/builtin_converter.h"
#include "core/converter/catalogue.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fxsleuth::minifier {
namespace {

using Kind = PredicateSettings::Kind;

constexpr std::string_view kFindFxsleuth =
    R"py(fxsleuth = shutil.which(os.environ.get("FXSLEUTH", "fxsleuth"))
if fxsleuth is None:
    sys.exit("cannot find fxsleuth; put it on the PATH or set FXSLEUTH to it")
options = [{}]
)py";

constexpr std::string_view kListArtifact = R"py(with tempfile.TemporaryDirectory() as folder:
    artifact = os.path.join(folder, "repro{}")
    subprocess.run([fxsleuth, "convert", path, "-o", artifact, *options], check=True)
    listing = subprocess.check_output([fxsleuth, "inspect", artifact], text=True)
operators = re.findall(r"([\w.]+)\(", listing)
)py";

constexpr std::string_view kConvert = R"py(with tempfile.TemporaryDirectory() as folder:
    return subprocess.call([fxsleuth, "convert", path, "-o", os.path.join(folder, "repro{}"), *options])
)py";

constexpr std::string_view kListGraph = R"py(with zipfile.ZipFile(path) as archive:
    graphs = "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".json"))
operators = re.findall(r'"target": ?"(?:torch\.ops\.)?(.*?)"', graphs)
)py";

constexpr std::string_view kRunScript = R"py(script = {}
return subprocess.call(script.replace("{{}}", shlex.quote(str(path))), shell=True{})
)py";

void addImports(ScriptDraft& draft, std::initializer_list<std::string_view> modules) {
    for (const std::string_view module : modules)
        draft.imports.standard.insert(fmt::format("import {}", module));
}

/// The word that follows `option` on fxsleuth's command line.
std::string valueSource(ScriptDraft& draft, std::string_view option, const std::string& value) {
    if (!draft.settings().anonymizes)
        return pathSource(value);
    if (option == "--python")
        return "sys.executable";
    if (option != "--option")
        return value.starts_with('/') ? draft.userFileSource(value) : pathSource(value);
    const size_t start = value.find('=') + 1;
    if (value.substr(start).starts_with('/'))
        return pathSource(value.substr(0, start)) + " + " + draft.userFileSource(value.substr(start));
    return pathSource(value);
}

std::string findFxsleuthSource(ScriptDraft& draft, bool compares) {
    const HuntSettings& settings = draft.settings();
    std::vector<std::string> words = settings.converter.toArguments();
    std::ranges::copy(draft.culprit.model.options().operators.toArguments(), std::back_inserter(words));
    const auto add = [&](const char* name, std::optional<double> value) {
        if (value)
            words.insert(words.end(), {name, fmt::format("{}", *value)});
    };
    add("--rtol", compares ? settings.tolerance.rtol : std::nullopt);
    add("--atol", compares ? settings.tolerance.atol : std::nullopt);
    add("--timeout", settings.timeout ? std::optional(settings.timeout->count()) : std::nullopt);

    std::vector<std::string> sources;
    sources.reserve(words.size());
    for (size_t i = 0; i < words.size(); ++i)
        sources.push_back(i > 0 && !words[i].starts_with("--") ? valueSource(draft, words[i - 1], words[i])
                                                               : pathSource(words[i]));
    addImports(draft, {"os", "shutil", "subprocess", "sys"});
    return fmt::format(kFindFxsleuth, fmt::join(sources, ", "));
}

std::string runScriptSource(ScriptDraft& draft) {
    const std::string& script = draft.settings().predicate.script;
    const bool isSecret = draft.settings().anonymizes && script.find('/') != std::string::npos;
    addImports(draft, {"shlex", "subprocess"});
    if (isSecret)
        addImports(draft, {"os"});
    const auto patience = draft.patience();
    return fmt::format(
        kRunScript,
        isSecret ? fmt::format("os.environ[\"{}\"]  # The command, with {{}} for the .pt2.", kScriptVariable)
                 : pathSource(script),
        patience ? fmt::format(", timeout={}", patience->count()) : "");
}

std::string_view artifactSuffix(const ScriptDraft& draft) {
    const ConverterSettings& converter = draft.settings().converter;
    const ExternalConverter* external = findExternalConverter(converter.name);
    return external != nullptr ? external->artifactSuffix : builtinArtifactSuffix(converter);
}

std::string bodySource(ScriptDraft& draft) {
    switch (draft.settings().predicate.kind) {
    case Kind::Script: return runScriptSource(draft);
    case Kind::Callback: return "sys.exit(f\"the predicate was a Python function; call it on {path}\")\n";
    case Kind::Op:
        addImports(draft, {"zipfile"});
        return std::string(kListGraph) + draft.operatorAssertionSource();
    case Kind::Emits:
    case Kind::Undelegated: {
        addImports(draft, {"tempfile"});
        return findFxsleuthSource(draft, false) + fmt::format(kListArtifact, artifactSuffix(draft)) +
               draft.operatorAssertionSource();
    }
    default: break;
    }
    if (draft.culprit.failure.kind != Failure::Kind::Convert)
        return findFxsleuthSource(draft, true) +
               "return subprocess.call([fxsleuth, \"check\", path, *options])\n";
    addImports(draft, {"tempfile"});
    return findFxsleuthSource(draft, false) + fmt::format(kConvert, artifactSuffix(draft));
}

} // namespace

std::string commandJudgeSource(ScriptDraft& draft) {
    const std::string body = bodySource(draft);
    std::string source = "def judge(path):\n";
    for (const std::string_view line : split(body, '\n'))
        source += fmt::format("    {}\n", line);
    return source;
}

} // namespace fxsleuth::minifier
