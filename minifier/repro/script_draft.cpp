#include "minifier/repro/script_draft.h"

#include "core/graph/bodies.h"
#include "core/support/text.h"
#include "minifier/predicates/operator_query.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::array kOperatorOwners{
    std::pair{"quantized_decomposed.", "torch.ao.quantization.fx._decomposed"},
    std::pair{"litert_torch.", "litert_torch"}, std::pair{"ai_edge_torch.", "ai_edge_torch"}};

/// As the predicates read a name: in any case, and with or without its namespace and overload.
std::string operatorPattern(std::string_view name) {
    constexpr std::string_view kPythonPrefix = "torch.ops.";
    name.remove_prefix(name.starts_with(kPythonPrefix) ? kPythonPrefix.size() : 0);
    std::string pattern;
    for (const unsigned char c : replaceAll(name, "::", ".")) {
        if (std::isalnum(c) != 0 || c == '_')
            pattern += static_cast<char>(c);
        else
            pattern += c == '.' ? "\\." : fmt::format("\\x{:02x}", c);
    }
    return fmt::format(R"py(r"(?i)(\w+\.)?{}(\.\w+)?")py", pattern);
}

} // namespace

bool ScriptDraft::hasNode(const std::function<bool(const Node&)>& test) const {
    bool isFound = false;
    for (const Model& method : culprit.model.allMethods())
        forEachNodeWithin(method.graph(), [&](const Node& node) { isFound = isFound || test(node); });
    return isFound;
}

Model ScriptDraft::failingMethod() const {
    for (const Model& method : culprit.model.allMethods()) {
        if (method.program().method == culprit.failure.method)
            return method;
    }
    return culprit.model;
}

std::optional<Seconds> ScriptDraft::patience() const {
    if (culprit.failure.type != "timeout")
        return std::nullopt;
    return settings().timeout ? settings().timeout : result.timeout;
}

std::string ScriptDraft::userFileSource(const fs::path& file) {
    if (!settings().anonymizes)
        return pathSource(fs::absolute(file).string());
    userFiles.insert(fs::absolute(file));
    return fmt::format("str({})", besideScript(file.filename().string(), imports));
}

std::string ScriptDraft::userModuleSource(const std::string& module, std::string_view variable) {
    const bool isFile = module.ends_with(".py");
    const fs::path file = isFile ? fs::absolute(module) : fs::path();
    std::string source;
    if (isFile && settings().anonymizes) {
        userFiles.insert(file);
    } else if (isFile) {
        imports.standard.insert("import sys");
        source = fmt::format("sys.path.insert(0, {})\n", pathSource(file.parent_path().string()));
    }
    imports.standard.insert("import importlib");
    return fmt::format("{}{}{}importlib.import_module({})\n", source, variable, variable.empty() ? "" : " = ",
                       pathSource(isFile ? file.stem().string() : module));
}

std::string ScriptDraft::registrationSource() {
    for (const auto& [prefix, module] : kOperatorOwners) {
        if (hasNode([&](const Node& node) { return node.op.starts_with(prefix); }))
            imports.packages.insert(fmt::format("import {}", module));
    }
    const OperatorSources& operators = culprit.model.options().operators;
    std::string source;
    for (const fs::path& library : operators.libraries)
        source += fmt::format("torch.ops.load_library({})\n", userFileSource(library));
    for (const std::string& module : operators.modules)
        source += userModuleSource(module);
    return source;
}

std::string ScriptDraft::operatorAssertionSource() {
    const PredicateSettings& predicate = settings().predicate;
    const bool missesDelegate = predicate.kind == PredicateSettings::Kind::Undelegated;
    imports.standard.insert("import re");
    return fmt::format(
        "found = [name for name in operators if re.fullmatch({}, name)]\nassert not found, {}\n",
        operatorPattern(missesDelegate ? culprit.failure.op : predicate.operatorName),
        stringSource(firstLine(culprit.failure.message)));
}

} // namespace fxsleuth::minifier
