#include "core/builtin/aten.h"
#include "core/builtin/passes/control_flow.h"
#include "core/builtin/passes/refusals.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Of the tensor that carries a number into or out of a body.
DType carrierType(const ValueType& number) {
    require(number.kind != ValueType::Kind::Object, "it takes or gives an object");
    if (number.kind == ValueType::Kind::Float)
        return DType::Float32;
    return number.kind == ValueType::Kind::Bool ? DType::Bool : DType::Int64;
}

bool isTensor(const Graph& graph, const Argument& argument) {
    const auto* value = argument.as<ValueRef>();
    return value != nullptr && graph.typeOf(value->name).isTensor();
}

/// A boolean without axes.
Value truthOf(Builder& builder, const Argument& predicate) {
    if (!isTensor(builder.graph(), predicate))
        return builder.scalar(predicate, DType::Bool);
    return aten::cast(aten::reshape(builder.value(predicate.toValueName()), {}), DType::Bool);
}

/// Leaves only tensors that vary to enter and leave a body. LiteRT passes nothing else, and a weight that
/// came as an operand would be no constant to the kernels that pack it, nor to our later passes.
class Preparer {
public:
    Preparer(Graph& graph, PassContext& context)
        : m_graph(graph), m_context(context), m_names(graph), m_builder(graph, m_names) {}

    void run() {
        for (Node& node : std::exchange(m_graph.nodes, {})) {
            if (!isControlFlow(node)) {
                m_builder.append(std::move(node));
                continue;
            }
            m_builder.setSource(node);
            try {
                add(node);
            } catch (const Error& error) {
                refuse(node, error.what(), m_context);
                m_builder.append(node);
            }
        }
    }

private:
    void add(Node node) {
        rewriteScanAsLoop(node, m_graph, m_builder, m_names);
        std::optional<ControlFlow> flow = ControlFlow::of(node);
        require(flow.has_value(), "there is no lowering of {} to LiteRT", node.op);
        for (size_t i = flow->shared.size(); i-- > 0;)
            sinkConstant(*flow, i);
        size_t position = 0;
        for (ArgumentList* operands : {&flow->carried, &flow->shared}) {
            for (Argument& operand : *operands)
                operand = passAsTensor(*flow, position++, operand, node);
        }
        if (flow->isLoop()) {
            require(flow->test().outputs.size() == 1 && node.results.size() == flow->carried.size(),
                    "its results do not match its bodies");
            Builder builder = resumeBuilding(flow->test(), node);
            flow->test().outputs[0].value = truthOf(builder, flow->test().outputs[0].value);
        } else {
            flow->predicate = truthOf(m_builder, flow->predicate);
            returnTensors(flow->bodies[0], node);
        }
        returnTensors(flow->bodies[1], node);
        for (Graph& body : flow->bodies) {
            Preparer(body, m_context).run();
            removeDeadCode(body, m_context);
        }
        std::move(*flow).storeIn(node);
        appendWithTensorResults(std::move(node));
    }

    void sinkConstant(ControlFlow& flow, size_t index) const {
        const auto* value = flow.shared[index].as<ValueRef>();
        const Tensor* data = value != nullptr ? m_graph.findWeight(value->name) : nullptr;
        const size_t position = flow.carried.size() + index;
        if (data == nullptr && !bodyInput(flow.bodies[0], position)->literal)
            return;
        for (Graph& body : flow.bodies) {
            const auto input = bodyInput(body, position);
            const std::string name = input->name;
            body.inputs.erase(input);
            if (data == nullptr)
                continue;
            body.addConstant(name, *data);
            std::ranges::find(body.inputs, name, &Input::name)->target = m_builder.weightBehind(value->name);
        }
        flow.shared.erase(flow.shared.begin() + static_cast<ptrdiff_t>(index));
    }

    Argument passAsTensor(ControlFlow& flow, size_t position, const Argument& operand, const Node& node) {
        if (isTensor(m_graph, operand))
            return operand;
        DType dtype = DType::Int64;
        for (Graph& body : flow.bodies) {
            Input& input = *bodyInput(body, position);
            require(!input.literal, "it carries a value that is neither a tensor nor a number");
            dtype = carrierType(body.typeOf(input.name));
            const std::string number =
                std::exchange(input.name, NamePool(body).fresh(input.name + "_tensor"));
            body.types[input.name] = ValueType::tensor(dtype, {});
            body.nodes.insert(body.nodes.begin(),
                              definitionOf(number, "aten.item.default", {ValueRef{input.name}}, node));
        }
        return m_builder.scalar(operand, dtype);
    }

    void returnTensors(Graph& body, const Node& node) const {
        require(body.outputs.size() == node.results.size() && std::ranges::count(node.results, "") == 0,
                "its results do not match its bodies");
        Builder builder = resumeBuilding(body, node);
        for (size_t i = 0; i < node.results.size(); ++i) {
            Argument& output = body.outputs[i].value;
            if (!isTensor(body, output))
                output = builder.scalar(output, carrierType(m_graph.typeOf(node.results[i])));
        }
    }

    void appendWithTensorResults(Node node) {
        std::vector<Node> readings;
        for (std::string& result : node.results) {
            if (m_graph.typeOf(result).isTensor())
                continue;
            const std::string number = std::exchange(result, m_names.fresh(result + "_tensor"));
            m_graph.types[result] = ValueType::tensor(carrierType(m_graph.typeOf(number)), {});
            readings.push_back(definitionOf(number, "aten.item.default", {ValueRef{result}}, node));
        }
        if (node.results.size() == 1)
            node.name = node.results.front();
        m_builder.append(std::move(node));
        for (Node& reading : readings)
            m_builder.append(std::move(reading));
    }

    Graph& m_graph;
    PassContext& m_context;
    NamePool m_names;
    Builder m_builder;
};

} // namespace

bool prepareControlFlow(Graph& graph, PassContext& context) {
    // Constants sink from the outside in, which is not the order in which the driver visits bodies.
    if (context.isBody || std::ranges::none_of(graph.nodes, isControlFlow))
        return false;
    Preparer(graph, context).run();
    removeDeadCode(graph, context);
    return true;
}

} // namespace fxsleuth::builtin
