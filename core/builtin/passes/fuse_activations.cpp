#include "core/builtin/passes/peephole.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

constexpr const char* kOption = "fused_activation_function";

bool takesActivation(const Node& node) {
    static constexpr auto kFusing = std::to_array<std::string_view>(
        {"tfl.CONV_2D", "tfl.DEPTHWISE_CONV_2D", "tfl.TRANSPOSE_CONV", "tfl.FULLY_CONNECTED",
         "tfl.AVERAGE_POOL_2D", "tfl.MAX_POOL_2D", "tfl.ADD", "tfl.SUB", "tfl.MUL", "tfl.DIV"});
    return std::ranges::count(kFusing, node.op) > 0 && node.findArgument(kOption) == nullptr;
}

/// Whether an activation after it could as well come before it.
bool onlyMovesElements(const Node& node) {
    return node.op == "tfl.RESHAPE" || node.op == "tfl.TRANSPOSE" || node.op == "tfl.SLICE";
}

std::optional<Value> fuse(const Site& site) {
    std::vector<Node> movements;
    std::optional<Node> producer = site.soleProducer(site.input());
    for (; producer && onlyMovesElements(*producer); producer = site.soleProducer(site.operandOf(*producer)))
        movements.push_back(*producer);
    if (!producer || !takesActivation(*producer) || site.dtype() != DType::Float32)
        return std::nullopt;
    producer->arguments.push_back(
        {kOption, std::string(shortOperatorName(site.node.op)), NamedArgument::Passing::Keyword});
    return site.repeat(movements, site.add(*producer));
}

} // namespace

bool fuseActivations(Graph& graph, PassContext& context) {
    static constexpr auto kPatterns =
        std::to_array<Pattern>({{"tfl.RELU", fuse}, {"tfl.RELU6", fuse}, {"tfl.RELU_N1_TO_1", fuse}});
    return applyPatterns(graph, context, kPatterns);
}

} // namespace fxsleuth::builtin
