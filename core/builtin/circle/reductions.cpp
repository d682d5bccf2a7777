#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/operation.h"
#include "core/builtin/tfl/movement.h"

#include <limits>

namespace fxsleuth::builtin::circle {
namespace {

using Result = std::optional<Value>;

Value reduce(const std::string& name, const Value& x, const Shape& axes) {
    return emit({x.builder,
                 name,
                 {x, tfl::integers(*x.builder, axes)},
                 x.dtype,
                 reducedShape(x.shape, axes, true),
                 {{"keep_dims", true}}});
}

Shape axesOf(const Operation& op) {
    Shape axes = op.integers(1);
    for (int64_t& axis : axes)
        axis = op.operand(0).axis(axis);
    return axes;
}

/// onert drops only some of four axes.
Result keepAxes(const Operation& op) {
    if (op.option("keep_dims", false).toBool())
        return std::nullopt;
    return reshape(reduce(op.name, op.operand(0), axesOf(op)), op.shape);
}

/// Reverses the order of the numbers; for integers, without an overflow.
Value mirrored(const Value& x) {
    return isFloating(x.dtype) ? unary("NEG", x) : binary("SUB", like(x, -1), x);
}

Result minimumByMaximum(const Operation& op) {
    return mirrored(reduce("REDUCE_MAX", mirrored(op.operand(0)), axesOf(op)));
}

/// Combines the two halves of the middle axis until one row is left.
Value foldInHalves(const char* combination, Value x) {
    for (int64_t count = x.shape[1]; count > 1; count = x.shape[1]) {
        const int64_t half = count / 2;
        const Value folded = binary(combination, slice(x, 1, 0, half), slice(x, 1, half, half));
        x = count % 2 == 0 ? folded : concatenate({folded, slice(x, 1, count - 1, 1)}, 1);
    }
    return x;
}

Result reduceAxisByAxis(const Operation& op) {
    Value x = op.operand(0);
    const bool hasKernel = op.dtype != DType::Int64;
    if (hasKernel && x.rank() <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    const char* combination = op.name == "SUM" ? "ADD" : op.name == "REDUCE_PROD" ? "MUL" : "MAXIMUM";
    for (const int64_t axis : axesOf(op)) {
        const Value rows = tfl::around(x, axis);
        x = reshape(hasKernel ? reduce(op.name, rows, {1}) : foldInHalves(combination, rows),
                    withSize(x.shape, axis, 1));
    }
    return x;
}

/// onert starts from the lowest finite float, and so never gives minus infinity.
Result maximumOfFloats(const Operation& op) {
    if (!isFloating(op.dtype))
        return std::nullopt;
    const Value x = op.operand(0);
    const Value lowest = like(x, -std::numeric_limits<double>::infinity());
    const Value hasOthers = reduce("REDUCE_ANY", compare("NOT_EQUAL", x, lowest), axesOf(op));
    return select(hasOthers, emitUnchanged(op), lowest);
}

/// Each step adds what lies twice as far back as in the step before.
Result cumulativeSum(const Operation& op) {
    require(!op.option("exclusive", false).toBool() && !op.option("reverse", false).toBool(),
            "onert, the Circle runtime, has no CUMSUM");
    Value x = tfl::around(op.operand(0), op.operand(0).axis(op.integers(1).front()));
    const int64_t count = x.shape[1];
    for (int64_t reach = 1; reach < count; reach *= 2) {
        const Value sums = binary("ADD", slice(x, 1, reach, count - reach), slice(x, 1, 0, count - reach));
        x = concatenate({slice(x, 1, 0, reach), sums}, 1);
    }
    return reshape(x, op.shape);
}

/// Reduces, for each row of the result, the rows of `data` that `targets` sends there.
Value reduceSegments(const Operation& op, const char* reduction, const Value& data, const Value& targets,
                     const Argument& neutral) {
    constexpr int64_t kMostElements = 1 << 24;
    const int64_t sources = targets.count();
    const int64_t rows = op.shape.at(0);
    const int64_t width = product(subShape(op.shape, 1, std::ssize(op.shape)));
    require(sources * width > 0 && rows <= kMostElements / (sources * width),
            "onert, the Circle runtime, has no {}, and this one is too large to do without", op.name);
    const Value places = reshape(op.builder->integers(firstIntegers(rows), targets.dtype), {rows, 1, 1});
    const Value belongs = compare("EQUAL", places, reshape(targets, {1, sources, 1}));
    const Value spread = select(belongs, reshape(data, {1, sources, width}), like(data, neutral));
    return reshape(reduce(reduction, spread, {1}), op.shape);
}

Result scatter(const Operation& op) {
    require(op.operand(0).size(-1) == 1, "onert, the Circle runtime, has no SCATTER_ND");
    return reduceSegments(op, "SUM", op.operand(1), op.operand(0), 0);
}

Result reduceUnsortedSegments(const Operation& op) {
    const auto over = [&](const char* reduction, const Argument& neutral) {
        return reduceSegments(op, reduction, op.operand(0), op.operand(1), neutral);
    };
    using Floats = std::numeric_limits<float>;
    using Integers = std::numeric_limits<int32_t>;
    if (op.name.ends_with("MAX"))
        return over("REDUCE_MAX", isFloating(op.dtype) ? double{Floats::lowest()} : Integers::lowest());
    if (op.name.ends_with("MIN"))
        return over("REDUCE_MIN", isFloating(op.dtype) ? double{Floats::max()} : Integers::max());
    return over("REDUCE_PROD", 1);
}

} // namespace

std::vector<Adaptation> reductionAdaptations() {
    return {
        {"MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", keepAxes},
        {"MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_PROD SUM", reduceAxisByAxis},
        {"REDUCE_MAX", maximumOfFloats},
        {"REDUCE_MIN", minimumByMaximum},
        {"CUMSUM", cumulativeSum},
        {"SCATTER_ND", scatter},
        {"UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD", reduceUnsortedSegments},
    };
}

} // namespace fxsleuth::builtin::circle
