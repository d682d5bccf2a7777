#include "core/builtin/passes/strided_views.h"

#include "core/builtin/passes/views.h"
#include "core/builtin/shapes.h"
#include "core/graph/operator_families.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::builtin {
namespace {

/// The axes from the outermost in memory to the innermost, unless elements overlap or leave gaps.
std::optional<Shape> memoryOrder(const ValueType& type) {
    Shape order = firstIntegers(std::ssize(type.shape));
    if (type.strides.empty())
        return order;
    Shape longAxes = order;
    std::erase_if(longAxes, [&](int64_t axis) { return type.shape[axis] == 1; });
    std::ranges::sort(longAxes, std::greater(), [&](int64_t axis) { return type.strides.at(axis); });
    int64_t expected = 1;
    for (int64_t& axis : std::views::reverse(order)) {
        if (type.shape[axis] == 1)
            continue;
        axis = longAxes.back();
        longAxes.pop_back();
        if (type.strides[axis] != expected)
            return std::nullopt;
        expected *= type.shape[axis];
    }
    return order;
}

/// How many elements lie between the first that the call touches and the last, both included.
Size spanOf(const Call& call) {
    const Sizes sizes = call.sizes("size");
    const Sizes strides = call.sizes("stride");
    require(sizes.size() == strides.size(), "its strides have the wrong length");
    Size span = 1;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        span += (sizes[axis] - 1) * strides[axis];
    return product(sizes) == 0 ? Size(0) : span;
}

/// Unlike the helpers of aten.h, this never folds a view into a copy.
Value addView(const std::string& op, const ArgumentList& arguments, const Value& x, const Sizes& shape) {
    return x.builder->add(op, bindArguments(op, arguments), x.dtype, shape);
}

} // namespace

std::optional<Values> anchorStridedView(const Call& call) {
    if (!readsWholeStorage(call.node) || call.node.results.size() != 1)
        return std::nullopt;
    constexpr const char* kRefusal = "it reads memory in a layout that the artifact does not have";
    Builder& builder = call.builder;
    const Graph& graph = builder.graph();
    const bool onlyReads = !call.has("src") && !shortOperatorName(call.node.op).ends_with("_");
    const bool hasOffset = call.has("storage_offset");
    const Size span = spanOf(call);

    // If the operand has gaps or is too short, the tensor that it is a view of may do.
    Value base = call.input();
    const Size start = hasOffset ? call.size("storage_offset") : Size(graph.typeOf(base.name).offset);
    const auto skipped = [&] { return start - graph.typeOf(base.name).offset; };
    const auto isEnough = [&] {
        return memoryOrder(graph.typeOf(base.name)) && skipped().example().value_or(-1) >= 0 &&
               (base.count() - skipped() - span).example().value_or(-1) >= 0;
    };
    while (!isEnough()) {
        const Node* producer = builder.producerOf(base.name);
        require(onlyReads && producer != nullptr && isView(graph, *producer), kRefusal);
        base = builder.value(producer->arguments.front().value.toValueName());
        // The recorded offsets hold only for the example's sizes.
        require(base.dtype == call.dtype() && base.shape.isFixed(), kRefusal);
    }

    const Shape order = memoryOrder(graph.typeOf(base.name)).value();
    const bool isRowMajor = std::ranges::is_sorted(order);
    if (isRowMajor && base.name == call.input().name && (!hasOffset || graph.typeOf(base.name).offset == 0))
        return std::nullopt;
    require(onlyReads && (!hasOffset || graph.typeOf(base.name).offset == 0 || base.shape.isFixed()),
            kRefusal);
    const Size gap = skipped();
    if (!isRowMajor)
        base = addView("aten.permute.default", {base, order}, base, permuted(base.shape, order));
    if (gap != 0) {
        base = addView("aten.view.default", {base, Shape{-1}}, base, {base.count()});
        base = addView("aten.slice.Tensor", {base, 0, builder.number(gap)}, base, {base.count() - gap});
    }
    const std::string op = call.node.op.starts_with("prims.") ? "aten.as_strided.default" : call.node.op;
    const ValueType type = graph.typeOf(call.node.results.front());
    return builder.value(
        builder.add(op, bindArguments(op, {base, call["size"], call["stride"]}), {type}).front());
}

} // namespace fxsleuth::builtin
