#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values encodeOneHot(const Call& call) {
    require(call.size("num_classes") > 0, "its number of classes depends on the data");
    return cast(oneHot(call.input(), call.shape().back()), call.dtype());
}

Values countLabels(const Call& call) {
    const Value labels = cast(call.input(), DType::Int64);
    const Size bins = call.shape().at(0);
    // The label in front stands for the least length, and lets the labels be none.
    const Value lastBin = flatten(operand(call.builder, call["minlength"], DType::Int64) - 1);
    defineSize(greatest(concatenate({lastBin, labels}, 0), {0}, false) + 1, bins);
    return sumAt(
        full(call.builder, labels.shape, call.has("weights") ? call["weights"] : Argument(1), call.dtype()),
        0, labels, bins);
}

Values histogram(const Call& call) {
    const Value x = flatten(call.input());
    const int64_t bins = call.integer("bins");
    if (x.count() == 0)
        return full(call.builder, call.shape(), 0, call.dtype());
    Value low = operand(call.builder, call["min"], x.dtype);
    Value high = operand(call.builder, call["max"], x.dtype);
    if (call["min"].toDouble() == call["max"].toDouble()) {
        low = least(x, {0}, false);
        high = greatest(x, {0}, false);
        const Value widening = cast(compare("eq", low, high), x.dtype);
        low = low - widening;
        high = high + widening;
    }
    // In PyTorch's order, which decides the bin of an element on an edge.
    const Value isInside = both(compare("ge", x, low), compare("le", x, high));
    const Value place = where(isInside, (x - low) * bins / (high - low), 0);
    return sumAt(cast(isInside, x.dtype), 0, minimum(cast(place, DType::Int32), bins - 1), bins);
}

} // namespace

std::vector<Decomposition> countingDecompositions() {
    return {
        {"one_hot", encodeOneHot},
        {"bincount", countLabels},
        {"histc", histogram},
    };
}

} // namespace fxsleuth::builtin
