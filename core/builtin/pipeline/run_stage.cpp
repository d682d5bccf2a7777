#include "core/builtin/pipeline/run_stage.h"

#include "core/builtin/passes/control_flow.h"
#include "core/builtin/passes/layout/orders.h"
#include "core/builtin/passes/state.h"
#include "core/builtin/pipeline/pass_selection.h"
#include "core/builtin/shapes.h"
#include "core/graph/bodies.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Turns each `nhwc` operator into ATen's, between permutations. The new values get no types.
void restoreLayouts(Graph& graph) {
    NamePool names(graph);
    const auto rankOf = [&](const std::string& value) { return std::ssize(graph.typeOf(value).shape); };
    const auto permutation = [](const std::string& to, const std::string& from, const Shape& order) {
        return definitionOf(to, "aten.permute.default", {ValueRef{from}, order}, {});
    };
    for (Node& node : std::exchange(graph.nodes, {})) {
        editBodies(node, restoreLayouts);
        std::vector<Node> after;
        if (node.op.starts_with("nhwc.")) {
            node.op.replace(0, node.op.find('.'), "aten");
            const int64_t rank = rankOf(node.results.at(0));
            node.replaceOperands([&](const std::string& name) {
                if (rankOf(name) != rank)
                    return ValueRef{name};
                graph.nodes.push_back(
                    permutation(names.fresh(name), name, inversePermutation(channelsLastOrder(rank))));
                return ValueRef{graph.nodes.back().name};
            });
            for (std::string& result : node.results) {
                const std::string moved = std::exchange(result, names.fresh(result));
                after.push_back(permutation(moved, result, channelsLastOrder(rank)));
            }
        }
        graph.nodes.push_back(std::move(node));
        std::ranges::move(after, std::back_inserter(graph.nodes));
    }
}

Tensor permuteImage(const Tensor& tensor, const Shape& order) {
    if (tensor.shape().size() != order.size())
        return tensor;
    return denseTensor({tensor.dtype(), permuted(tensor.shape(), order), permuted(tensor.strides(), order),
                        tensor.offset(), tensor.storage()});
}

/// Until `specialise-sizes`, a stage also takes what is no tensor.
Datum exampleOf(const Program& program, const std::string& name) {
    const std::vector<const Input*> inputs = program.graph.userInputs();
    const auto found = std::ranges::find(inputs, name, &Input::name);
    require(found != inputs.end() && program.exampleInputs.has_value(), "the input {} has no example", name);
    return program.exampleInputs->at(found - inputs.begin());
}

} // namespace

std::vector<Tensor> runOnLibTorch(const Stage& stage, const Program& program,
                                  const ConverterSettings& settings, const std::vector<Tensor>& inputs) {
    Graph graph = *stage.graph;
    restoreLayouts(graph);
    for (const Input& input : graph.inputs) {
        if (const Tensor* value = isState(graph, input) ? initialValue(program, input.target) : nullptr)
            graph.weights[input.name] = *value;
    }
    std::erase_if(graph.outputs, std::not_fn(&Output::isForUser));

    const bool isChannelsLast =
        settings.builtin.hasChannelsLastIo && hasReached(stage.name, "choose-layouts");
    const Shape order = isChannelsLast ? channelsLastOrder(4) : firstIntegers(4);
    std::vector<Datum> data;
    size_t next = 0;
    for (const Input* input : graph.userInputs()) {
        if (input->literal || !graph.typeOf(input->name).isTensor()) {
            data.push_back(exampleOf(program, input->name));
            continue;
        }
        require(next < inputs.size(), "the stage takes more inputs than the program");
        data.emplace_back(permuteImage(inputs[next++], order));
    }
    std::vector<Tensor> outputs = tensorsIn(libtorch::runGraph(graph, data));
    for (Tensor& output : outputs)
        output = permuteImage(output, inversePermutation(order));
    return outputs;
}

} // namespace fxsleuth::builtin
