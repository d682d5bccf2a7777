#include "minifier/repro/script.h"

#include "core/converter/catalogue.h"
#include "core/support/text.h"
#include "minifier/repro/command_judge.h"
#include "minifier/repro/converter_calls.h"
#include "minifier/repro/module_source.h"
#include "minifier/repro/repro.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

using Kind = PredicateSettings::Kind;

constexpr std::string_view kCommandUsage = R"py(

It judges repro.pt2. With --export it judges the module below instead, so that you can try changes.
)py";

constexpr std::string_view kCommandWithModule = R"py(if __name__ == "__main__" and "--export" not in sys.argv:
    sys.exit(judge({program}))

{module}
if __name__ == "__main__":
    path = {edited}
    torch.export.save({exported}, path)
    sys.exit(judge(path))
)py";

constexpr std::string_view kRestoreComposites =
    R"py(# A .pt2 holds the attributes of a composite as JSON, and the converter takes them as pairs.
for node in (node for each in {} for node in each.graph.nodes):
    if ".mark_tensor." in str(node.target) and len(node.args) > 5 and isinstance(node.args[5], str):
        node.update_arg(5, tuple(json.loads(node.args[5])["attr"].items()))
)py";

constexpr std::string_view kDropDerivedRanges =
    R"py(# Loading lists a size like 2*s among the symbols, which makes every later decomposition fail.
for each in {}:
    mode = torch._guards.detect_fake_mode([node.meta.get("val") for node in each.graph.nodes])
    for size in (size for size in each.range_constraints if not size.is_Symbol):
        mode.shape_env.var_to_range.pop(size, None)
)py";

bool hasDerivedSize(const Model& method) {
    return !std::ranges::all_of(method.program().ranges | std::views::keys, isIdentifier);
}

/// Joins the paragraphs that are not empty, with two blank lines before a definition.
std::string joinParagraphs(const std::vector<std::string>& paragraphs) {
    std::string text;
    for (const std::string& paragraph : paragraphs) {
        const bool isDefinition = paragraph.starts_with("class ") || paragraph.starts_with("def ");
        if (!paragraph.empty())
            text += (text.empty() ? "" : isDefinition ? "\n\n" : "\n") + paragraph;
    }
    return text;
}

std::string docstring(const ScriptDraft& draft, std::string_view usage) {
    const std::string_view purpose =
        draft.settings().predicate.kind == Kind::Callback
            ? "a subgraph that satisfies a predicate."
            : "it exits non-zero while the fault is there, and 0 once it is fixed.";
    return fmt::format("{}: {}{}\"\"\"\n", kScriptOpening, purpose, usage);
}

std::string exportSource(const ScriptDraft& draft, std::string_view module, std::string_view shapes) {
    return fmt::format("torch.export.export({}, inputs{}{}{})", module,
                       shapes.empty() ? "" : ", dynamic_shapes=", shapes,
                       draft.result.release.isAtLeast(2, 8) ? "" : ", strict=False");
}

std::string loadingSource(ScriptDraft& draft) {
    const std::string path = besideScript(kProgramFile, draft.imports);
    std::string source = fmt::format("program = torch.export.load({})\n", path);
    if (draft.hasSeveralMethods()) {
        std::vector<std::string> names;
        for (const Model& method : draft.culprit.model.allMethods())
            names.push_back(stringSource(method.program().method));
        draft.imports.packages.insert("from torch.export.pt2_archive._package import load_pt2");
        source =
            fmt::format("saved = load_pt2(str({})).exported_programs\n"
                        "programs = {{name: saved[name] for name in [{}]}}\nprogram = programs[{}]\n",
                        path, fmt::join(names, ", "), stringSource(draft.failingMethod().program().method));
    }
    const std::string_view programs = draft.hasSeveralMethods() ? "programs.values()" : "[program]";
    if (draft.hasNode([](const Node& node) { return shortOperatorName(node.op) == "mark_tensor"; })) {
        draft.imports.standard.insert("import json");
        source += fmt::format(kRestoreComposites, programs);
    }
    if (std::ranges::any_of(draft.culprit.model.allMethods(), hasDerivedSize))
        source += fmt::format(kDropDerivedRanges, programs);
    return source + "model, inputs = program.module(), program.example_inputs[0]\n";
}

Script finish(ScriptForm form, std::string text, const ScriptDraft& draft,
              const std::optional<ModuleSource>& module) {
    Script script{.form = form, .text = std::move(text), .userFiles = draft.userFiles};
    if (module) {
        script.data = module->data;
        script.showsModule = true;
        script.names = module->names;
    }
    return script;
}

/// With no module, it loads the program.
Script converterScript(ScriptDraft draft, const std::optional<ModuleSource>& module) {
    draft.imports.packages.insert("import torch");
    std::string registration = draft.registrationSource();
    // Before the program is built, since it may register operators too.
    if (const std::string& converter = draft.settings().converter.name; converter.ends_with(".py"))
        registration += draft.userModuleSource(converter, "pipeline");
    std::string definition;
    std::string calls;
    if (module) {
        draft.imports.merge(module->imports);
        definition = module->text + "model = Repro().eval()\n";
        if (takesExportedProgram(draft.settings().converter)) {
            const std::string shapes =
                dynamicShapesSource(draft.culprit.model.program(), draft.result.release);
            calls = wrapped("program = " + exportSource(draft, "model", shapes), 0);
        }
    } else {
        definition = loadingSource(draft);
    }
    calls += converterCallsSource(draft, !module);
    return finish(module ? ScriptForm::Readable : ScriptForm::Loaded,
                  joinParagraphs({docstring(draft, ""), importsSource(draft.imports.standard),
                                  importsSource(draft.imports.packages), registration, definition, calls}),
                  draft, module);
}

/// The judge needs no torch, so that is imported only after it has had its turn.
Script commandScript(ScriptDraft draft, const std::optional<ModuleSource>& module) {
    const std::string judge = commandJudgeSource(draft);
    const std::string program = besideScript(kProgramFile, draft.imports);
    draft.imports.standard.insert("import sys");
    std::string rest = fmt::format("if __name__ == \"__main__\":\n    sys.exit(judge({}))\n", program);
    if (module) {
        draft.imports.merge(module->imports);
        draft.imports.packages.insert("import torch");
        const std::string registration = draft.registrationSource();
        const std::string shapes = dynamicShapesSource(draft.culprit.model.program(), draft.result.release);
        rest = fmt::format(kCommandWithModule, fmt::arg("program", program),
                           fmt::arg("module", joinParagraphs({importsSource(draft.imports.packages),
                                                              registration, module->text})),
                           fmt::arg("edited", besideScript("edited.pt2", draft.imports)),
                           fmt::arg("exported", exportSource(draft, "Repro()", shapes)));
    }
    return finish(ScriptForm::Command,
                  joinParagraphs({docstring(draft, module ? kCommandUsage : ""),
                                  importsSource(draft.imports.standard), judge + '\n', rest}),
                  draft, module);
}

} // namespace

bool callsConverter(const HuntSettings& settings) {
    switch (settings.predicate.kind) {
    case Kind::Script:
    case Kind::Op:
    case Kind::Callback: return false;
    case Kind::Emits:
    case Kind::Undelegated:
        // Only fxsleuth knows how to read whatever a pipeline returns.
        if (settings.converter.name.ends_with(".py"))
            return false;
        break;
    default: break;
    }
    return findExternalConverter(settings.converter.name) != nullptr;
}

std::vector<Script> possibleScripts(const HuntResult& result, const Culprit& culprit) {
    const ScriptDraft draft{.result = result, .culprit = culprit};
    const auto module = draft.hasSeveralMethods() ? std::nullopt : moduleSource(culprit.model.program());
    const auto write = callsConverter(result.settings) ? converterScript : commandScript;
    std::vector<Script> scripts;
    try {
        scripts.push_back(write(draft, module));
    } catch (const Inexpressible&) {
        scripts.push_back(write(draft, std::nullopt));
    }
    if (scripts[0].form == ScriptForm::Readable)
        scripts.push_back(converterScript(draft, std::nullopt));
    // A converter's own API does not show the operators inside a delegate.
    if (scripts[0].form != ScriptForm::Command && result.settings.predicate.kind == Kind::Emits)
        scripts.push_back(commandScript(draft, std::nullopt));
    return scripts;
}

Script chosenScript(const HuntResult& result, const Culprit& culprit) {
    const std::vector<Script> scripts = possibleScripts(result, culprit);
    const auto replayed =
        culprit.replay ? std::ranges::find(scripts, culprit.replay->form, &Script::form) : scripts.end();
    return replayed != scripts.end() ? *replayed : scripts.front();
}

} // namespace fxsleuth::minifier
