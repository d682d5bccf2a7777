#include "core/pt2/inert.h"

#include "core/graph/name_pool.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

void require(bool holds, std::string_view what, std::string_view text) {
    if (!holds) {
        throw Error("the {} {} would be read as code by torch, so it is not written; export the model again",
                    what, quoteLiteral(text.substr(0, 80)));
    }
}

void requireIdentifier(std::string_view what, std::string_view name) {
    require(isIdentifier(name), what, name);
}

/// torch looks a target up attribute by attribute, so `torch.os.system` would be found.
void requireOperator(const std::string& op) {
    const auto parts = split(op, '.');
    const auto isName = [](std::string_view part) { return isIdentifier(part); };
    const bool isNumberFunction =
        op.starts_with("torch.sym_") || op.starts_with("torch._sym_") || op.starts_with("math.") ||
        op == "builtins.round" ||
        (op.starts_with("_operator.") && op.find("call") == std::string::npos &&
         op.find("attr") == std::string::npos && op.find("__") == std::string::npos);
    const bool isPython = !parts.empty() && (parts[0] == "torch" || parts[0] == "math" ||
                                             parts[0] == "builtins" || parts[0] == "_operator");
    const bool hasKnownForm =
        isPython ? isNumberFunction && parts.size() == 2 : parts.size() == 2 || parts.size() == 3;
    require(hasKnownForm && std::ranges::all_of(parts, isName) && !op.starts_with("__"), "operator", op);
}

void requireInert(const Graph& graph);

void requireInert(const Argument& argument) {
    if (const auto* op = argument.as<OperatorRef>()) {
        requireOperator(op->op);
    } else if (const auto* subgraph = argument.as<Subgraph>()) {
        requireIdentifier("subgraph name", subgraph->name);
        requireInert(*subgraph->graph);
    } else if (const auto* dict = argument.as<ArgumentDict>()) {
        for (const NamedArgument& item : *dict)
            requireInert(item.value);
    }
}

void requireInert(const Graph& graph) {
    for (const Input& input : graph.inputs) {
        requireIdentifier("input name", input.name);
        require(isSafeInQuotes(input.target), "attribute name", input.target);
        if (const std::string* text = input.literal ? input.literal->as<std::string>() : nullptr)
            require(isSafeInQuotes(*text), "string input", *text);
    }
    for (const Output& output : graph.outputs) {
        require(isSafeInQuotes(output.target), "attribute name", output.target);
        requireInert(output.value);
    }
    for (const Node& node : graph.nodes) {
        requireIdentifier("node name", node.name);
        requireOperator(node.op);
        for (const std::string& result : node.results)
            require(result.empty() || isIdentifier(result), "value name", result);
        for (const NamedArgument& argument : node.arguments) {
            require(argument.name.empty() || isIdentifier(argument.name), "argument name", argument.name);
            requireInert(argument.value);
        }
    }
}

} // namespace

bool isSafeInQuotes(std::string_view text) {
    return text.find_first_of("'\"\\") == std::string_view::npos && printable(text) == text;
}

void renameUnsafeAttributes(Program& program) {
    NamePool names;
    for (const Input& input : program.graph.inputs)
        names.reserve(input.target);
    std::map<std::string, std::string> renamed;
    const auto rename = [&](std::string& target) {
        if (isSafeInQuotes(target))
            return;
        const auto [entry, isNew] = renamed.try_emplace(target, target);
        if (isNew) {
            std::ranges::replace_if(entry->second, [](char c) { return !isSafeInQuotes({&c, 1}); }, '_');
            entry->second = names.fresh(entry->second);
            program.warnings.push_back(
                fmt::format("torch would read the attribute name {} as code, so it becomes {}",
                            quoteLiteral(target), quoteLiteral(entry->second)));
        }
        target = entry->second;
    };
    std::ranges::for_each(program.graph.inputs, rename, &Input::target);
    std::ranges::for_each(program.graph.outputs, rename, &Output::target);
}

void requireInert(const Program& program) {
    requireInert(program.graph);
}

} // namespace fxsleuth::pt2
