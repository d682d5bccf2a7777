#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/views.h"
#include "core/graph/graph_index.h"
#include "core/support/text.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

bool isAssertion(const Node& node) {
    return node.op.starts_with("aten._assert") || node.op.starts_with("aten.sym_constrain_range");
}

/// "aten.add.Tensor" for "aten.add_.Tensor".
std::string outOfPlaceName(const std::string& op) {
    if (op.starts_with("aten.pow_."))
        return op.ends_with("Scalar") ? "aten.pow.Tensor_Scalar" : "aten.pow.Tensor_Tensor";
    if (op == "aten.transpose_.default")
        return "aten.transpose.int";
    if (op.starts_with("aten.__i"))
        return replaceAll(op, ".__i", ".__");
    return replaceAll(op, "_.", ".");
}

/// These change how a tensor is seen, and none of its elements.
bool writesOnlyMetadata(const Node& node) {
    const std::string_view name = shortOperatorName(node.op);
    return name == "detach_" || name == "squeeze_" || name == "unsqueeze_" || name == "transpose_" ||
           name == "t_";
}

/// The schemas of the norms do not mark this write.
bool updatesRunningStatistics(const Node& node) {
    const Argument* mean = node.findArgument("running_mean");
    const Argument* training = node.findArgument("training");
    if (training == nullptr)
        training = node.findArgument("use_input_stats");
    return mean != nullptr && !mean->isNone() && training != nullptr && training->toBool();
}

/// Each write makes a new value for the tensor that owns the memory; views of it are then taken again.
class Functionaliser {
public:
    Functionaliser(Graph& graph, PassContext& context)
        : m_graph(graph), m_context(context), m_builder(graph, NamePool(graph)),
          m_source(std::exchange(graph.nodes, {})) {
        for (const Input& input : graph.inputs)
            m_inputKinds[input.name] = input.kind;
    }

    bool run() {
        for (Node& node : m_source) {
            m_builder.setSource(node);
            try {
                visit(node);
            } catch (const Error& error) {
                m_context.refusals.push_back({node, error.what()});
            }
        }
        for (Output& output : m_graph.outputs)
            output.value.replaceValues([this](const std::string& name) { return read(name); });
        return m_hasChanged;
    }

private:
    struct View {
        /// Null for the result of an in-place operator, which is its operand under another name.
        const Node* node = nullptr;
        size_t result = 0;
        std::string parent;
        std::string owner;
        /// How many writes to the owner it has seen.
        int version = 0;
    };

    void visit(Node& node) {
        if (isAssertion(node)) {
            m_hasChanged = true;
            return;
        }
        require(!updatesRunningStatistics(node),
                "it updates running statistics; export the model in eval mode");
        if (writesOnlyMetadata(node)) {
            node.op = outOfPlaceName(node.op);
            m_hasChanged = true;
        } else if (node.op == "aten.as_strided.default" && isReshapeInDisguise(m_graph, node)) {
            node.op = "aten.view.default";
            node.arguments.resize(2);
            m_hasChanged = true;
        }
        const libtorch::OperatorSchema* schema = libtorch::findSchema(node.op);
        const auto writes =
            schema == nullptr ? 0
                              : std::ranges::count(schema->parameters, true, &libtorch::Parameter::isWritten);
        if (writes > 0) {
            require(writes == 1 && schema->parameters[0].isWritten,
                    "it writes to an argument other than its first");
            replaceWrite(node);
            return;
        }
        m_builder.append(withCurrentOperands(node));
        if (isView(m_graph, node)) {
            for (size_t i = 0; i < node.results.size(); ++i)
                addView(node.results[i], &node, i, node.arguments[0].value.toValueName());
        }
    }

    void replaceWrite(const Node& node) {
        Node pure = withCurrentOperands(node);
        pure.op = outOfPlaceName(node.op);
        const libtorch::OperatorSchema* schema = libtorch::findSchema(pure.op);
        require(pure.op != node.op && schema != nullptr && node.results.size() == 1 &&
                    schema->parameters.size() >= node.arguments.size(),
                "it works in place and has no functional form");
        for (size_t i = 0; i < pure.arguments.size(); ++i)
            pure.arguments[i].name = schema->parameters[i].name;
        libtorch::addDefaultArguments(pure);

        const std::string& target = node.arguments[0].value.toValueName();
        const std::string owner = ownerOf(target);
        if (const auto input = m_inputKinds.find(owner); input != m_inputKinds.end())
            throw Error("it writes to a {}, and the artifact would lose that change", nameOf(input->second));
        m_builder.append(std::move(pure));

        // Every view on the way up must be current before any of them changes.
        read(target);
        std::vector<std::pair<std::string, Value>> contents{{target, m_builder.value(node.results[0])}};
        while (contents.back().first != owner) {
            const View view = m_views.at(contents.back().first);
            Value content = contents.back().second;
            if (view.node != nullptr)
                content =
                    writeThrough(*view.node, view.result, m_builder.value(read(view.parent).name), content);
            contents.emplace_back(view.parent, std::move(content));
        }
        const int version = ++m_versions[owner];
        for (const auto& [name, content] : contents) {
            m_current[name] = content.name;
            if (name != owner)
                m_views.at(name).version = version;
        }
        addView(node.results[0], nullptr, 0, target);
        m_hasChanged = true;
    }

    void addView(const std::string& name, const Node* node, size_t result, const std::string& parent) {
        const std::string owner = ownerOf(parent);
        m_views[name] = {node, result, parent, owner, m_versions[owner]};
    }

    std::string ownerOf(const std::string& name) const {
        const auto view = m_views.find(name);
        return view == m_views.end() ? name : view->second.owner;
    }

    Node withCurrentOperands(Node node) {
        node.replaceOperands([this](const std::string& name) { return read(name); });
        return node;
    }

    /// The value that holds what `name` holds now.
    ValueRef read(const std::string& name) {
        if (const auto found = m_views.find(name); found != m_views.end()) {
            View& view = found->second;
            if (view.version != m_versions[view.owner]) {
                m_current[name] = view.node == nullptr
                                      ? read(view.parent).name
                                      : m_builder.appendCopy(withCurrentOperands(*view.node)).at(view.result);
                view.version = m_versions[view.owner];
            }
        }
        const auto current = m_current.find(name);
        return {current == m_current.end() ? name : current->second};
    }

    Graph& m_graph;
    PassContext& m_context;
    Builder m_builder;
    std::vector<Node> m_source;
    std::unordered_map<std::string, InputKind> m_inputKinds;
    std::unordered_map<std::string, View> m_views;
    std::unordered_map<std::string, int> m_versions;
    std::unordered_map<std::string, std::string> m_current;
    bool m_hasChanged = false;
};

/// A program that is functional already returns its changes of state as outputs.
void refuseStateOutputs(const Graph& graph, PassContext& context) {
    const GraphIndex index(graph);
    for (const Output& output : graph.outputs) {
        if (output.isForUser())
            continue;
        const auto* value = output.value.as<ValueRef>();
        const std::optional<size_t> producer =
            value != nullptr ? index.producerOf(value->name) : std::nullopt;
        context.refusals.push_back(
            {producer ? graph.nodes[*producer] : Node(),
             fmt::format("the program returns a {}, which the artifact would lose", nameOf(output.kind))});
    }
}

} // namespace

bool functionalise(Graph& graph, PassContext& context) {
    refuseStateOutputs(graph, context);
    return Functionaliser(graph, context).run();
}

} // namespace fxsleuth::builtin
