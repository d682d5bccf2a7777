#include "core/builtin/tfl/movement.h"

#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/operation.h"

namespace fxsleuth::builtin::circle {
namespace {

using Result = std::optional<Value>;

/// onert's RESHAPE needs a shape, and a scalar has none to give.
Result reshapeToScalar(const Operation& op) {
    if (!op.shape.empty())
        return std::nullopt;
    return emit(
        {op.builder, "SQUEEZE", {op.operands.front()}, op.dtype, {}, {{"squeeze_dims", ArgumentList()}}});
}

Result broadcastByTiling(const Operation& op) {
    return broadcast(op.operand(0), op.shape);
}

/// STRIDED_SLICE has more types, and one more axis.
Result sliceWithStrides(const Operation& op) {
    if (onertTakes(op.name, op.dtype) && std::ssize(op.shape) <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    const Value start = op.operand(1);
    const auto end = [&] {
        if (start.constant() == nullptr)
            return binary("ADD", start, tfl::integers(*op.builder, op.shape));
        Sizes bounds = op.integers(1);
        for (size_t axis = 0; axis < bounds.size(); ++axis)
            bounds[axis] += op.shape[axis];
        return tfl::integers(*op.builder, bounds);
    }();
    const Value steps = tfl::integers(*op.builder, Sizes(op.shape.size(), 1));
    return emit({op.builder, "STRIDED_SLICE", {op.operands[0], start, end, steps}, op.dtype, op.shape});
}

Result padAxisByAxis(const Operation& op) {
    Value x = op.operand(0);
    if (x.rank() <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    const Shape amounts = op.integers(1);
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        const Value padded = pad(tfl::around(x, axis), 1, amounts[2 * axis], amounts[2 * axis + 1],
                                 op.hasOperand(2) ? op.operands[2] : Argument());
        x = reshape(padded, withSize(x.shape, axis, op.shape[axis]));
    }
    return x;
}

/// onert ignores `batch_dims`, so each batch's indices are moved to its part of one long axis.
Result gatherInBatches(const Operation& op) {
    const int64_t batchAxes = op.option("batch_dims", 0).toInt();
    if (batchAxes == 0)
        return std::nullopt;
    const Value x = op.operand(0);
    const Value indices = op.operand(1);
    require(x.axis(op.option("axis", 0).toInt()) == batchAxes, "onert's GATHER has no batches");
    const int64_t batches = product(subShape(x.shape, 0, batchAxes));
    Shape starts = firstIntegers(batches);
    for (int64_t& start : starts)
        start *= x.shape[batchAxes].fixed();
    const Value positions = binary("ADD", reshape(indices, {batches, indices.count() / batches}),
                                   reshape(op.builder->integers(starts, indices.dtype), {batches, 1}));
    const Value rows =
        reshape(x, {batches * x.shape[batchAxes], product(subShape(x.shape, batchAxes + 1, x.rank()))});
    return reshape(gather(rows, 0, positions), op.shape);
}

} // namespace

std::vector<Adaptation> movementAdaptations() {
    return {
        {"BROADCAST_TO", broadcastByTiling}, {"GATHER", gatherInBatches}, {"PAD PADV2", padAxisByAxis},
        {"RESHAPE", reshapeToScalar},        {"SLICE", sliceWithStrides},
    };
}

} // namespace fxsleuth::builtin::circle
