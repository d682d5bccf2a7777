#include "core/builtin/tfl/movement.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {
namespace {

/// XNNPACK leaves a longer concatenation to LiteRT's own kernel.
constexpr int64_t kMostJoinedParts = 5;

/// Whether XNNPACK should copy x in runs of this length. With short ones, the loop around them dominates.
bool isWorthRuns(const Value& x, const Size& run) {
    constexpr int64_t kShortestRun = 16;
    return isFloating(x.dtype) && run.example().value_or(0) >= kShortestRun;
}

Value reinterpret(const Value& x, DType dtype) {
    return x.builder->add("tfl.BITCAST", {{"", x, NamedArgument::Passing::Positional}}, dtype, x.shape);
}

bool travelsAsBits(DType dtype) {
    return dtype == DType::Float64 || dtype == DType::Complex64;
}

/// The same elements, without loss, in a type that the kernel has.
Value carried(std::string_view kernel, const Value& x) {
    if (takes(kernel, x.dtype))
        return x;
    return travelsAsBits(x.dtype) ? reinterpret(x, DType::Int64) : widen(x);
}

Value restored(const Value& x, DType dtype) {
    return x.dtype != dtype && travelsAsBits(dtype) ? reinterpret(x, dtype) : cast(x, dtype);
}

Value move(std::string_view kernel, const Value& x, const ArgumentList& others, const Sizes& shape,
           const Options& options = {}) {
    const Value data = carried(kernel, x);
    return restored(op(kernel, data, others, data.dtype, shape, options), x.dtype);
}

/// Brings one run of axes to its place at a time, which takes four axes whatever the rank.
Value transposeInSteps(Value x, const Shape& order) {
    const Sizes original = x.shape;
    Shape current = firstIntegers(x.rank());
    for (auto place = current.begin(); place != current.end(); ++place) {
        const auto wanted = order.begin() + (place - current.begin());
        const auto first = std::find(place, current.end(), *wanted);
        if (first == place)
            continue;
        const auto last = std::mismatch(first, current.end(), wanted).first;
        const auto merged = [&](Shape::iterator begin, Shape::iterator end) {
            Size size = 1;
            std::for_each(begin, end, [&](int64_t axis) { size *= original[axis]; });
            return size;
        };
        x = transpose(reshape(x, {merged(current.begin(), place), merged(place, first), merged(first, last),
                                  merged(last, current.end())}),
                      {0, 2, 1, 3});
        std::rotate(place, first, last);
    }
    return reshape(x, permuted(original, order));
}

/// Drops the axes of size 1, and merges those that stay neighbours.
Value transposeMerged(const Value& x, const Shape& order, const Shape& longAxes) {
    Shape sorted = longAxes;
    std::ranges::sort(sorted);
    Sizes shape;
    Shape leaders;
    for (size_t i = 0; i < sorted.size(); ++i) {
        const auto place = std::ranges::find(longAxes, sorted[i]);
        if (i == 0 || place == longAxes.begin() || *(place - 1) != sorted[i - 1]) {
            shape.emplace_back(1);
            leaders.push_back(sorted[i]);
        }
        shape.back() *= x.shape[sorted[i]];
    }
    Shape mergedOrder;
    for (const int64_t axis : longAxes) {
        if (const auto leader = std::ranges::find(leaders, axis); leader != leaders.end())
            mergedOrder.push_back(leader - leaders.begin());
    }
    const Value merged = reshape(x, shape);
    return reshape(merged.rank() > maxRank("TRANSPOSE") ? transposeInSteps(merged, mergedOrder)
                                                        : transpose(merged, mergedOrder),
                   permuted(x.shape, order));
}

/// A bound as a constant, if it keeps its distance from either end of the axis. A negative one counts from
/// the end.
Size anchored(const Size& bound, const Size& size) {
    const Size fromEnd = bound - size;
    return !bound.isFixed() && fromEnd.isFixed() && fromEnd < 0 ? fromEnd : bound;
}

} // namespace

Value around(const Value& x, int64_t axis) {
    return reshape(x, {product(subShape(x.shape, 0, axis)), x.shape.at(axis),
                       product(subShape(x.shape, axis + 1, x.rank()))});
}

Value transpose(const Value& x, const Shape& order) {
    const Sizes shape = permuted(x.shape, order);
    if (const Tensor* data = x.constant()) {
        return x.builder->constant(
            Tensor(x.dtype, shape, permuted(data->strides(), order), data->offset(), data->storage()),
            x.builder->weightBehind(x.name));
    }
    Shape longAxes;
    std::ranges::copy_if(order, std::back_inserter(longAxes),
                         [&](int64_t axis) { return x.shape[axis] != 1; });
    if (std::ranges::is_sorted(longAxes))
        return reshape(x, shape);
    if (x.rank() > maxRank("TRANSPOSE"))
        return transposeMerged(x, order, longAxes);
    return move("TRANSPOSE", x, {integers(*x.builder, order)}, shape);
}

// LiteRT's BROADCAST_TO divides its way to each element, where TILE copies whole runs.
Value broadcast(const Value& x, const Sizes& shape) {
    if (x.count() == product(shape))
        return reshape(x, shape);
    const Value source = reshape(x, padToRank(x.shape, shape.size()));
    Sizes factors;
    Shape grownAxes;
    for (int64_t axis = 0; axis < source.rank(); ++axis) {
        factors.push_back(source.shape[axis] == 1 ? shape[axis] : Size(1));
        if (factors.back() != 1)
            grownAxes.push_back(axis);
    }
    if (grownAxes.size() == 1) {
        const int64_t axis = grownAxes.front();
        const Size run = product(subShape(shape, axis + 1, source.rank()));
        if (factors[axis].isFixed() && factors[axis] > 1 && factors[axis] <= kMostJoinedParts &&
            isWorthRuns(x, run))
            return concatenate(Values(factors[axis].fixed(), source), axis);
    }
    return move("TILE", source, {integers(*x.builder, factors)}, shape);
}

Value slice(const Value& x, const Sizes& start, const Sizes& shape) {
    if (shape == x.shape)
        return x;
    return move("SLICE", x, {integers(*x.builder, start), integers(*x.builder, shape)}, shape);
}

Value sliceAlong(const Value& x, int64_t axis, const Size& start, const Size& count, int64_t step) {
    const Sizes shape = withSize(x.shape, axis, count);
    if (x.rank() > maxRank("SLICE"))
        return reshape(sliceAlong(around(x, axis), 1, start, count, step), shape);
    const Sizes zeros(x.rank(), 0);
    if (count == 1)
        step = 1;
    if (count == 0 || (step == 1 && start.isFixed() && x.shape.isFixed() && count.isFixed()))
        return slice(x, withSize(zeros, axis, start), shape);

    const Size& size = x.shape[axis];
    const Size run = product(subShape(x.shape, axis + 1, x.rank()));
    if (step > 1 && size == count * step && start.isFixed() && start < step && isWorthRuns(x, run)) {
        // XNNPACK takes no slice with a step.
        const Value groups = reshape(x, {product(subShape(shape, 0, axis + 1)), step, run});
        return reshape(sliceAlong(groups, 1, start, 1, 1), shape);
    }

    // With its masks and negative bounds, this seldom needs a size at run time, so XNNPACK can take it.
    const Size end = start + count * step;
    const bool reachesEnd = end == size || count == (size - start + step - 1) / step;
    const int64_t openEnds = (int64_t{1} << x.rank()) - 1 - (reachesEnd ? 0 : int64_t{1} << axis);
    Builder& builder = *x.builder;
    return move("STRIDED_SLICE", x,
                {integers(builder, withSize(zeros, axis, anchored(start, size))),
                 integers(builder, reachesEnd ? zeros : withSize(zeros, axis, anchored(end, size))),
                 integers(builder, withSize(Sizes(x.rank(), 1), axis, step))},
                shape, {{"end_mask", openEnds}});
}

Value concatenate(const Values& parts, int64_t axis) {
    const Value& first = parts.at(0);
    const bool merges = first.rank() > maxRank("CONCATENATION");
    Values joined;
    Size size = 0;
    for (const Value& part : parts) {
        joined.push_back(carried("CONCATENATION", merges ? around(part, axis) : part));
        size += part.shape.at(axis);
    }
    const int64_t joinedAxis = merges ? 1 : axis;
    const Value result =
        op("CONCATENATION", joined[0], ArgumentList(joined.begin() + 1, joined.end()), joined[0].dtype,
           withSize(joined[0].shape, joinedAxis, size), {{"axis", joinedAxis}});
    return reshape(restored(result, first.dtype), withSize(first.shape, axis, size));
}

Value gather(const Value& x, int64_t axis, const Value& indices) {
    return move("GATHER", x, {indices}, withSize(x.shape, axis, indices.count()), {{"axis", axis}});
}

Value reverse(const Value& x, int64_t axis) {
    if (x.rank() > maxRank("REVERSE_V2"))
        return reshape(reverse(around(x, axis), 1), x.shape);
    return move("REVERSE_V2", x, {integers(*x.builder, {axis})}, x.shape);
}

Value updateSlice(const Value& x, const Value& block, int64_t axis, const Value& start) {
    constexpr std::string_view kKernel = "DYNAMIC_UPDATE_SLICE";
    if (x.rank() > maxRank(kKernel))
        return reshape(updateSlice(around(x, axis), around(block, axis), 1, start), x.shape);
    const Tensor* known = start.constant();
    const Value corner = known != nullptr
                             ? integers(*x.builder, withSize(Sizes(x.rank(), 0), axis, known->toInts().at(0)))
                             : pad(start, {axis}, {x.rank() - axis - 1}, 0);
    return move(kKernel, x, {carried(kKernel, block), corner}, x.shape);
}

Value pad(const Value& x, const Sizes& before, const Sizes& after, const Argument& number) {
    Sizes shape = x.shape;
    Sizes amounts;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        shape[axis] += before.at(axis) + after.at(axis);
        amounts.push_back(before[axis]);
        amounts.push_back(after[axis]);
    }
    if (shape == x.shape)
        return x;
    if (x.rank() > maxRank("PAD")) {
        Value padded = x;
        for (int64_t axis = 0; axis < x.rank(); ++axis) {
            padded = reshape(pad(around(padded, axis), {0, before[axis], 0}, {0, after[axis], 0}, number),
                             withSize(padded.shape, axis, shape[axis]));
        }
        return padded;
    }
    const Value table = reshape(integers(*x.builder, amounts), {x.rank(), 2});
    if (number.toDouble() == 0)
        return move("PAD", x, {table}, shape);
    return move("PADV2", x, {table, carried("PADV2", x.builder->scalar(number, x.dtype))}, shape);
}

} // namespace fxsleuth::builtin::tfl
