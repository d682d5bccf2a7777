#include "core/builtin/aten.h"
#include "core/builtin/numbers.h"
#include "core/builtin/operators/linalg/complex.h"
#include "core/builtin/operators/math/half_precision.h"
#include "core/builtin/passes/interface.h"
#include "core/builtin/passes/lower_control_flow.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/refusals.h"
#include "core/builtin/rules.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::builtin {
namespace {

/// A node that no rule covers is worth a larger constant, as the alternative is to refuse it.
constexpr int64_t kLastResortGrowthLimit = int64_t{1} << 26;

std::optional<Values> emptyResults(const Call& call) {
    const Graph& graph = call.builder.graph();
    const auto isEmpty = [&](const std::string& name) {
        return !name.empty() && std::ranges::count(graph.typeOf(name).shape, 0) > 0;
    };
    if (!call.node.op.starts_with("aten.") || call.node.results.empty() ||
        !std::ranges::all_of(call.node.results, isEmpty))
        return std::nullopt;
    Values results;
    for (size_t i = 0; i < call.node.results.size(); ++i) {
        const Sizes shape = call.shape(i);
        const Tensor nothing(call.dtype(i), shape.isFixed() ? shape.fixed() : Shape{0}, Buffer());
        results.push_back(aten::reshape(call.builder.constant(nothing), shape));
    }
    return results;
}

std::optional<Values> decomposeNode(const Call& call) {
    if (std::optional<Values> empty = emptyResults(call))
        return empty;
    if (const Rule rule = findComplexRule(call))
        return rule(call);
    const Decomposition* decomposition = findDecomposition(call.node.op);
    if (decomposition == nullptr) {
        const bool canLower = findLowering(call.node.op) != nullptr;
        return call.builder.fold(call.node, canLower ? Builder::kUsualGrowthLimit : kLastResortGrowthLimit);
    }
    if (std::optional<Values> folded = call.builder.fold(call.node))
        return folded;
    return applyInFloat32(decomposition->rule, call);
}

std::optional<Values> lowerNode(const Call& call) {
    const std::string& op = call.node.op;
    if (op.starts_with(kDeclinedPrefix))
        throw Error("{}", call["reason"].toString());
    if (computesNumbers(call.builder.graph(), call.node))
        return std::nullopt;
    if (op.starts_with("higher_order."))
        return lowerControlFlow(call);
    const Lowering* lowering = findLowering(op);
    require(lowering != nullptr, "there is no lowering of {} to LiteRT", op);
    require(lowering->layout != LayoutRole::ChannelsLast || op.starts_with("nhwc."),
            "its operands cannot be put in channels-last order");
    const std::vector<Node>& nodes = call.builder.graph().nodes;
    const size_t nodesBefore = nodes.size();
    Values lowered = lowering->rule(call);
    // A primitive's options must be constants; the builder makes more primitives of any that is not.
    require(std::ranges::all_of(nodes | std::views::drop(nodesBefore),
                                [](const Node& node) { return node.op.starts_with("tfl."); }),
            "it uses a number that is known only at run time");
    return lowered;
}

} // namespace

bool foldConstants(Graph& graph, PassContext& context) {
    const bool hasChanged = rewrite(graph, [](const Call& call) { return call.builder.fold(call.node); });
    removeDeadCode(graph, context);
    return hasChanged;
}

bool decompose(Graph& graph, PassContext& context) {
    const bool hasChanged = rewrite(graph, decomposeNode, markDeclined);
    removeDeadCode(graph, context);
    return hasChanged;
}

bool lower(Graph& graph, PassContext& context) {
    rewrite(graph, lowerNode,
            [&](const Node& node, const std::string& reason) { context.refusals.push_back({node, reason}); });
    if (context.refusals.empty()) {
        lowerInterface(graph, context);
        removeDeadCode(graph, context);
    }
    return true;
}

} // namespace fxsleuth::builtin
