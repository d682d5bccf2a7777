// The primitives that write into a tensor.

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"

#include <algorithm>
#include <limits>
#include <map>

namespace fxsleuth::builtin::aten {
namespace {

/// Whether each index is surely one more than the one before, as a cache's positions are.
bool isConsecutive(const Value& index) {
    if (index.count() == 1)
        return true;
    if (const Tensor* known = index.constant()) {
        const Shape items = known->toInts();
        return std::ranges::adjacent_find(items, [](int64_t x, int64_t y) { return x + 1 != y; }) ==
               items.end();
    }
    const Node* producer = index.builder->producerOf(index.name);
    if (producer == nullptr || !index.count().example())
        return false;
    if (producer->op != "aten.add.Tensor")
        return producer->op == "aten.arange.default";
    const Value first = index.builder->value(producer->argument("self").toValueName());
    const Value second = index.builder->value(producer->argument("other").toValueName());
    return (first.count() == 1 && isConsecutive(second)) || (second.count() == 1 && isConsecutive(first));
}

Value sourceFor(const Value& x, int64_t axis, const Value& index, const Value& source) {
    return expand(source, withSize(x.shape, axis, index.count()));
}

/// How many indices name each place, as int32, along the axis of x.
Value countHits(const Value& x, int64_t axis, const Value& index) {
    const Value counts = sumAt(full(*x.builder, index.shape, 1, DType::Int32), 0, index, x.size(axis));
    return reshape(counts, vectorShape(x.rank(), axis, x.size(axis)));
}

Value reduceAt(const Value& x, int64_t axis, const Value& index, const Value& source, const char* reduction) {
    const Value rows = moveAxis(x, axis, 0);
    const Value reduced = x.builder->call("aten.index_reduce.default",
                                          {rows, 0, index, moveAxis(source, axis, 0), std::string(reduction)},
                                          x.dtype, rows.shape);
    return moveAxis(reduced, 0, axis);
}

Value replaceAt(const Value& x, int64_t axis, const Value& index, const Value& source) {
    Builder& builder = *x.builder;
    if (isConsecutive(index)) {
        return builder.call("aten.index_copy.default",
                            {x, axis, cast(index, DType::Int64), sourceFor(x, axis, index, source)}, x.dtype,
                            x.shape);
    }
    if (padToRank(source.shape, x.rank())[axis] == 1)
        return where(compare("gt", countHits(x, axis, index), 0), source, x);
    // Each place reads its own element or, from behind those, the last one that names it.
    const Size size = x.size(axis);
    const Value own = positions(builder, size, DType::Int32);
    const Value offered = positions(builder, index.count(), DType::Int32) + builder.number(size);
    return take(concatenate({x, sourceFor(x, axis, index, source)}, axis), axis,
                reduceAt(own, 0, index, offered, "amax"));
}

/// LiteRT's kernels have 32 bits, so the upper halves compete first, and then the lower ones of the winners.
Value wideExtremeAt(const Value& x, int64_t axis, const Value& index, const Value& source, bool isMaximum) {
    constexpr int64_t kHalf = int64_t{1} << 32;
    const char* reduction = isMaximum ? "amax" : "amin";
    const auto upper = [&](const Value& wide) { return cast(floorDivide(wide, kHalf), DType::Int32); };
    const auto lower = [&](const Value& wide, const Value& best) {
        return where(compare("eq", upper(wide), best), cast(remainder(wide, kHalf) - kHalf / 2, DType::Int32),
                     isMaximum ? -kHalf / 2 : kHalf / 2 - 1);
    };
    const Value high = reduceAt(upper(x), axis, index, upper(source), reduction);
    const Value low =
        reduceAt(lower(x, high), axis, index, lower(source, take(high, axis, index)), reduction);
    return cast(high, x.dtype) * kHalf + (cast(low, x.dtype) + kHalf / 2);
}

/// LiteRT's kernels start from the largest finite number and drop NaN, so those two cases go their own way.
Value extremeAt(const Value& x, int64_t axis, const Value& index, const Value& source, bool isMaximum) {
    if (x.dtype == DType::Int64)
        return wideExtremeAt(x, axis, index, source, isMaximum);
    Value reduced = reduceAt(x, axis, index, source, isMaximum ? "amax" : "amin");
    if (!isFloating(x.dtype))
        return reduced;
    const double neutral = std::numeric_limits<double>::infinity() * (isMaximum ? -1 : 1);
    // 0 where all are neutral, NaN where any is NaN, and otherwise positive.
    const Value evidence =
        sumAt(where(compare("eq", source, source), cast(compare("ne", source, neutral), x.dtype), source),
              axis, index, x.size(axis));
    const Value result =
        where(compare("eq", evidence, 0), x, where(compare("gt", evidence, 0), reduced, evidence));
    return where(compare("eq", x, x), result, x);
}

Value meanAt(const Value& x, int64_t axis, const Value& index, const Value& source, bool includesSelf) {
    const Value hits = countHits(x, axis, index);
    const Value count = cast(includesSelf ? hits + 1 : binary("maximum.default", hits, 1), x.dtype);
    const Value total = updateAt(x, axis, index, source, Combine::Sum, includesSelf);
    return isFloating(x.dtype) ? total / count : floorDivide(total, count);
}

} // namespace

Combine combinationNamed(const std::string& reduction) {
    static const std::map<std::string, Combine> kByName{
        {"add", Combine::Sum},          {"sum", Combine::Sum},      {"mean", Combine::Mean},
        {"multiply", Combine::Product}, {"prod", Combine::Product}, {"amax", Combine::Maximum},
        {"max", Combine::Maximum},      {"amin", Combine::Minimum}, {"min", Combine::Minimum}};
    const auto found = kByName.find(reduction);
    require(found != kByName.end(), "its reduction is unknown");
    return found->second;
}

Value overwrite(const Value& x, const Value& part, int64_t axis, const Size& start, int64_t step) {
    Builder& builder = *x.builder;
    const Size count = part.size(axis);
    if (part.count() == 0)
        return x;
    if (count == x.size(axis))
        return part;
    if (step == 1 || count == 1) {
        return builder.call("aten.slice_scatter.default",
                            {x, part, axis, builder.number(start), builder.number(start + count)}, x.dtype,
                            x.shape);
    }
    const Value places = positions(builder, count) * step + builder.number(start);
    return updateAt(x, axis, places, part);
}

Value sumAt(const Value& source, int64_t axis, const Value& index, const Size& size) {
    Builder& builder = *source.builder;
    if (source.count() == 0)
        return full(builder, withSize(source.shape, axis, size), 0, source.dtype);
    const bool isNarrow = isFloating(source.dtype) && sizeOf(source.dtype) < sizeof(float);
    const Value rows = moveAxis(isNarrow ? cast(source, DType::Float32) : source, axis, 0);
    const Sizes shape = withSize(rows.shape, 0, size);
    const Value sums = builder.call("aten.index_select_backward.default",
                                    {rows, builder.numbers(shape), 0, index}, rows.dtype, shape);
    return cast(moveAxis(sums, 0, axis), source.dtype);
}

Value updateAt(const Value& x, int64_t axis, const Value& index, const Value& source, Combine how,
               bool includesSelf) {
    if (index.count() == 0 || source.count() == 0)
        return x;
    if (x.rank() == 0)
        return reshape(updateAt(flatten(x), 0, index, flatten(source), how, includesSelf), {});
    if (how == Combine::Replace)
        return replaceAt(x, axis, index, source);
    if (how == Combine::Mean)
        return meanAt(x, axis, index, source, includesSelf);
    if (x.dtype == DType::Bool) {
        const Combine counted = how == Combine::Product ? Combine::Minimum : how;
        return cast(
            updateAt(cast(x, DType::Int32), axis, index, cast(source, DType::Int32), counted, includesSelf),
            DType::Bool);
    }
    const auto start = [&](const Argument& neutral) {
        return includesSelf ? x : replaceAt(x, axis, index, operand(*x.builder, neutral, x.dtype));
    };
    const Value whole = sourceFor(x, axis, index, source);
    if (how == Combine::Sum)
        return start(0) + sumAt(whole, axis, index, x.size(axis));
    if (how == Combine::Product)
        return reduceAt(start(1), axis, index, whole, "prod");
    // Any one of the candidates does for a start.
    return extremeAt(start(source), axis, index, whole, how == Combine::Maximum);
}

Value replaceMasked(const Value& x, int64_t axis, const Value& mask, const Value& source) {
    Builder& builder = *x.builder;
    const Value turn = minimum(runningCount(mask), builder.number(source.size(axis)));
    return take(concatenate({x, source}, axis), axis,
                where(mask, turn + builder.number(x.size(axis) - 1), positions(builder, x.size(axis))));
}

Value scatterAlong(const Value& x, int64_t axis, const Value& index, const Value& source, Combine how,
                   bool includesSelf) {
    if (index.count() == 0)
        return x;
    const Value places = flatten(flatPositions(x.shape, axis, index));
    return reshape(updateAt(flatten(x), 0, places, flatten(source), how, includesSelf), x.shape);
}

} // namespace fxsleuth::builtin::aten
