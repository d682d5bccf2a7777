#include "minifier/shrink/strip_names.h"

#include "core/graph/bodies.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "minifier/shrink/program_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

const std::set<std::string_view> kPublicNamespaces{
    "_operator", "ai_edge_torch", "aten",        "builtins",   "higher_order", "litert_torch",
    "math",      "prims",         "profiler",    "pt2e_quant", "quantized",    "quantized_decomposed",
    "torch",     "torchao",       "torchvision", "xla"};
/// Their texts are for people, or only tell one call from another.
const std::set<std::string_view> kLabellingOperators{
    "_assert_async", "_assert_scalar",         "_functional_assert_async",   "_functional_assert_scalar",
    "_print",        "_record_function_enter", "_record_function_enter_new", "invoke_subgraph"};

void stripMetadata(Graph& graph) {
    graph.unknownFields.clear();
    for (auto& [name, type] : graph.types)
        type.unknownFields.clear();
    for (Node& node : graph.nodes) {
        node.metadata = nullptr;
        node.origins.clear();
        node.unknownFields.clear();
        for (NamedArgument& argument : node.arguments)
            argument.unknownFields.clear();
        editBodies(node, stripMetadata);
    }
}

/// The operator that a wrapper calls, or else the node's own.
std::string_view calledOperator(const Node& node) {
    for (const NamedArgument& argument : node.arguments) {
        if (const auto* wrapped = argument.value.as<OperatorRef>())
            return wrapped->op;
    }
    return node.op;
}

std::string_view stemOf(InputKind kind) {
    switch (kind) {
    case InputKind::Parameter: return "p_parameter";
    case InputKind::Buffer: return "b_buffer";
    case InputKind::Constant: return "c_constant";
    case InputKind::Token: return "token";
    default: return "input";
    }
}

std::string stemOf(const Node& node) {
    const std::string_view name = shortOperatorName(node.op);
    const size_t start = name.find_first_not_of('_');
    return std::string(start == std::string_view::npos
                           ? "node"
                           : name.substr(start, name.find_last_not_of('_') + 1 - start));
}

class Renamer {
public:
    explicit Renamer(Renaming& renaming) : m_renaming(renaming) {
        for (const auto& [word, replacement] : renaming)
            m_taken.insert(replacement);
    }

    void renameGraph(Graph& graph) {
        for (Input& input : graph.inputs) {
            rename(input.name, stemOf(input.kind));
            if (!input.target.empty())
                renameTarget(input);
        }
        for (Node& node : graph.nodes)
            renameNode(node);
        for (Output& output : graph.outputs) {
            output.value.replaceValues(
                [&](const std::string& name) { return ValueRef{m_renaming.at(name)}; });
            if (output.value.as<std::string>() != nullptr)
                renameText(output.value);
            if (!output.target.empty()) {
                const bool isInputs =
                    output.kind == OutputKind::InputMutation || output.kind == OutputKind::InputGradient;
                output.target = isInputs ? m_renaming[output.target] : m_targets[output.target];
            }
        }
        graph.types = withRenamedKeys(graph.types);
        graph.weights = withRenamedKeys(graph.weights);
    }

private:
    /// Always numbered, which keeps it clear of Python's keywords and built-in names.
    void rename(std::string& name, std::string_view stem) {
        const auto [entry, isNew] = m_renaming.try_emplace(name);
        for (int number = 1; isNew && entry->second.empty(); ++number) {
            if (const std::string fresh = fmt::format("{}_{}", stem, number); m_taken.insert(fresh).second)
                entry->second = fresh;
        }
        name = entry->second;
    }

    /// Attributes have names of their own, which may equal a value's.
    void renameTarget(Input& input) {
        const std::string plain = input.name.substr(input.name.find('_') == 1 ? 2 : 0);
        const std::string& target = m_targets.try_emplace(input.target, plain).first->second;
        if (!isIdentifier(input.target))
            m_renaming.try_emplace(input.target, target);
        input.target = target;
    }

    void renameText(Argument& argument) {
        std::string text = argument.toString();
        rename(text, "text");
        argument = text;
    }

    Subgraph renamedBody(Subgraph subgraph) {
        rename(subgraph.name, "graph");
        const auto body = std::make_shared<Graph>(*subgraph.graph);
        renameGraph(*body);
        return {std::move(subgraph.name), body};
    }

    void renameNode(Node& node) {
        node.replaceOperands([&](const std::string& name) { return ValueRef{m_renaming.at(name)}; });
        rename(node.name, stemOf(node));
        for (std::string& result : node.results) {
            if (!result.empty())
                rename(result, "getitem");
        }
        for (NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>())
                argument.value = renamedBody(*subgraph);
        }
        const std::string op(shortOperatorName(calledOperator(node)));
        for (NamedArgument& argument : node.arguments) {
            const auto* text = argument.value.as<std::string>();
            // Converters know some composites by these names.
            const bool isLabel = text != nullptr && op == "mark_tensor" && !text->starts_with("odml.") &&
                                 (argument.name == "name" || argument.name == "id");
            if (isLabel || (text != nullptr && kLabellingOperators.contains(op)))
                renameText(argument.value);
            else if (op == "hints_wrapper" && argument.name == "hints")
                argument.value = ArgumentDict{{.name = "hint", .value = true}};
        }
    }

    template <typename Map>
    Map withRenamedKeys(const Map& map) const {
        Map renamed;
        for (const auto& [name, item] : map) {
            if (const auto found = m_renaming.find(name); found != m_renaming.end())
                renamed.emplace(found->second, item);
        }
        return renamed;
    }

    Renaming& m_renaming;
    std::map<std::string, std::string> m_targets;
    std::set<std::string> m_taken;
};

} // namespace

Program withoutMetadata(Program program) {
    program.unknownFields.clear();
    program.unknownModuleFields.clear();
    program.warnings.clear();
    stripMetadata(program.graph);
    return program;
}

Program withoutNames(Program program, Renaming& renaming) {
    program = withoutMetadata(std::move(program));
    for (const Input& input : std::vector(program.graph.inputs)) {
        if (input.literal)
            removeInput(program, input.name);
    }
    program.method = Program().method;
    program.convention.reset();
    Renamer(renaming).renameGraph(program.graph);
    return program;
}

Renaming sourceWordsOf(const Graph& graph) {
    Renaming words;
    for (const Input& input : graph.inputs)
        words.emplace(input.target, "<attribute>");
    forEachNodeWithin(graph, [&](const Node& node) {
        for (const ModuleFrame& frame : moduleStack(node)) {
            words.emplace(frame.path, "<module>");
            if (!frame.type.starts_with("torch.")) {
                words.emplace(frame.type, "<class>");
                words.emplace(frame.type.substr(frame.type.rfind('.') + 1), "<class>");
            }
        }
        for (const SourceFrame& frame : sourceStack(node)) {
            if (frame.file.find("/torch/") != std::string::npos)
                continue;
            words.emplace(frame.file, "<file>");
            words.emplace(frame.file.substr(frame.file.rfind('/') + 1), "<file>");
            words.emplace(frame.function, "<function>");
            words.emplace(frame.code, "<code>");
        }
    });
    words.erase("");
    return words;
}

std::set<std::string> customOperatorsOf(const Graph& graph) {
    std::set<std::string> operators;
    forEachNodeWithin(graph, [&](const Node& node) {
        if (const std::string_view op = calledOperator(node);
            !kPublicNamespaces.contains(op.substr(0, op.find('.'))))
            operators.emplace(op);
    });
    return operators;
}

} // namespace fxsleuth::minifier
