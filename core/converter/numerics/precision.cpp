#include "core/converter/numerics/precision.h"

#include "core/converter/numerics/rewriter.h"
#include "core/converter/numerics/taps.h"
#include "core/graph/graph_index.h"

#include <algorithm>
#include <set>

namespace fxsleuth::numerics {
namespace {

using Names = std::set<std::string_view>;

/// Their weight has its output channels last.
const Names kProducts{"addmm", "matmul", "mm"};
const Names kLayers{"conv1d",           "conv2d",        "conv_transpose1d",
                    "conv_transpose2d", "convolution",   "einsum",
                    "embedding",        "embedding_bag", "gru",
                    "gru_cell",         "index",         "index_select",
                    "linear",           "lstm",          "lstm_cell",
                    "rnn_relu",         "rnn_tanh",      "tensordot"};

/// Rounds each part of a tensor to a grid that spans its range and zero.
std::string roundToGrid(Rewriter& rewriter, const std::string& value, const ValueType& type,
                        const Shape& axes, bool isSymmetric) {
    const auto call = [&](const char* op, const std::string& self,
                          std::vector<std::pair<std::string, Argument>> others = {}) {
        others.insert(others.begin(), {"self", ValueRef{self}});
        return rewriter.call(op, others, type);
    };
    const auto peakOf = [&](const std::string& x) {
        return call("aten.clamp_min.default",
                    call("aten.amax.default", x, {{"dim", axes}, {"keepdim", true}}), {{"min", 1e-30}});
    };
    const std::string range = call(isSymmetric ? "aten.maximum.default" : "aten.add.Tensor", peakOf(value),
                                   {{"other", ValueRef{peakOf(call("aten.neg.default", value))}}});
    const ValueRef step{call("aten.div.Tensor", range, {{"other", isSymmetric ? 127.0 : 255.0}})};
    return call("aten.mul.Tensor",
                call("aten.round.default", call("aten.div.Tensor", value, {{"other", step}})),
                {{"other", step}});
}

/// Veltkamp's splitting. A cast to float16 would also excuse a weight that overflows or underflows.
std::string keepElevenBits(Rewriter& rewriter, const std::string& value, const ValueType& type) {
    const auto call = [&](const char* op, const std::string& self, const Argument& other) {
        return rewriter.call(op, {{"self", ValueRef{self}}, {"other", other}}, type);
    };
    const std::string scaled = call("aten.mul.Tensor", value, 0x1p13 + 1);
    return call("aten.sub.Tensor", scaled, ValueRef{call("aten.sub.Tensor", scaled, ValueRef{value})});
}

Shape axesWhere(const ValueType& type, const std::function<bool(int64_t axis)>& isWanted) {
    Shape axes;
    for (int64_t axis = 0; axis < std::ssize(type.shape); ++axis) {
        if (isWanted(axis))
            axes.push_back(axis);
    }
    return axes;
}

} // namespace

Layers findLayers(const Graph& graph, const Recording& recording) {
    const GraphIndex index(graph);
    const std::vector<bool> isConstantNode = findConstantNodes(graph, recording);
    const auto isConstant = [&](const std::string& value) {
        const std::optional<size_t> producer = index.producerOf(value);
        return producer ? bool(isConstantNode[*producer]) : index.findInput(value)->isWeight();
    };
    const auto rankOf = [&](const std::string& value) {
        const ValueType& type = graph.typeOf(value);
        const bool holdsReals =
            type.isTensor() && type.dtype == DType::Float32 && std::ranges::count(type.shape, 0) == 0;
        return holdsReals ? std::ssize(type.shape) : 0;
    };
    Layers layers;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        const std::string_view name = shortOperatorName(node.op);
        // The layers inside a body are not known, but its weights are among the operands.
        const bool hasBody = node.op.starts_with("higher_order.");
        if (isConstantNode[position] || !(hasBody || kProducts.contains(name) || kLayers.contains(name)))
            continue;
        const std::vector<std::string> operands = node.operands();
        const auto input = std::ranges::find_if(operands, [&](const std::string& value) {
            return !hasBody && rankOf(value) > 0 && !isConstant(value);
        });
        const Argument* flag = node.findArgument("transposed");
        const bool isTransposed = name.starts_with("conv_transpose") || (flag != nullptr && flag->toBool());
        for (size_t i = 0; i < operands.size(); ++i) {
            const std::string& operand = operands[i];
            if (rankOf(operand) < 2 || !isConstant(operand))
                continue;
            Layer layer{.weight = i,
                        .channelAxis =
                            kProducts.contains(name) ? rankOf(operand) - 1 : int64_t{isTransposed}};
            if (input != operands.end()) {
                layer.input = input - operands.begin();
                layer.firstInputAxis = name.starts_with("conv") ? 1 : rankOf(*input) - 1;
            }
            layers.emplace(node.name, layer);
        }
    }
    return layers;
}

std::optional<std::vector<Tensor>> runRounded(const Model& model, const Layers& layers, DType precision,
                                              Reference& reference, const Limits& limits) {
    if (layers.empty())
        return std::nullopt;
    const Graph& graph = model.graph();
    Program program = model.program();
    Rewriter rewriter(program.graph);
    for (Node node : graph.nodes) {
        const std::vector<std::string> operands = node.operands();
        std::unordered_map<std::string, std::string> rounded;
        for (auto [entry, end] = layers.equal_range(node.name); entry != end; ++entry) {
            const Layer& layer = entry->second;
            if (precision == DType::Float16) {
                const std::string& weight = operands.at(layer.weight);
                rounded[weight] = keepElevenBits(rewriter, weight, graph.typeOf(weight));
                continue;
            }
            const auto round = [&](size_t position, bool isWeight) {
                const std::string& value = operands.at(position);
                const ValueType& type = graph.typeOf(value);
                const Shape axes = axesWhere(type, [&](int64_t axis) {
                    return isWeight ? axis != layer.channelAxis : axis >= layer.firstInputAxis;
                });
                if (!rounded.contains(value))
                    rounded[value] = roundToGrid(rewriter, value, type, axes, isWeight);
            };
            round(layer.weight, true);
            if (layer.input)
                round(*layer.input, false);
        }
        node.replaceOperands([&](const std::string& value) {
            const auto found = rounded.find(value);
            return ValueRef{found != rounded.end() ? found->second : value};
        });
        rewriter.keep(std::move(node));
    }
    return runRewritten(std::move(program), model, reference, limits);
}

} // namespace fxsleuth::numerics
