#include "core/converter/numerics/float64.h"

#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/rewriter.h"
#include "core/graph/bodies.h"

#include <algorithm>

namespace fxsleuth::numerics {
namespace {

DType widened(DType dtype) {
    if (isComplex(dtype))
        return DType::Complex128;
    // A cast to float8 is a quantisation that the model asks for.
    return isFloating(dtype) && sizeOf(dtype) > 1 ? DType::Float64 : dtype;
}

/// A weight is widened just before its first use, so that the wide copies are never all alive.
void widen(Graph& graph) {
    Rewriter rewriter(graph);
    const auto widenValue = [&](const std::string& value) {
        if (value.empty() || rewriter.isRedirected(value))
            return;
        ValueType type = graph.typeOf(value);
        if (!type.isTensor() || widened(type.dtype) == type.dtype)
            return;
        type.dtype = widened(type.dtype);
        // This returns a tensor that is wide already as it is, so views and writes keep their meaning.
        rewriter.redirect(
            value, rewriter.call("aten.to.dtype", {{"self", ValueRef{value}}, {"dtype", type.dtype}}, type));
    };
    for (Node node : rewriter.originalNodes()) {
        for (NamedArgument& argument : node.arguments) {
            if (const auto* dtype = argument.value.as<DType>())
                argument.value = widened(*dtype);
        }
        editBodies(node, widen);
        std::ranges::for_each(node.operands(), widenValue);
        rewriter.keep(node);
        std::ranges::for_each(node.results, widenValue);
    }
    rewriter.finish();
}

bool readsBits(const Node& node) {
    return node.op == "aten.view.dtype" || node.op == "aten.view_copy.dtype";
}

} // namespace

std::optional<std::vector<Tensor>> runInFloat64(const Model& model, Reference& reference,
                                                const Limits& limits) {
    if (isQuantised(model.graph()) || std::ranges::any_of(model.graph().nodes, readsBits))
        return std::nullopt;
    Program program = model.program();
    widen(program.graph);
    return runRewritten(std::move(program), model, reference, limits);
}

} // namespace fxsleuth::numerics
