#include "core/builtin/passes/views.h"

#include "core/builtin/aten.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

Shape stridesOf(const ValueType& type) {
    return type.strides.empty() ? contiguousStrides(type.shape) : type.strides;
}

bool haveSameOrder(const Shape& shape, const Shape& strides, const Shape& otherStrides) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] > 1 && strides.at(axis) != otherStrides.at(axis))
            return false;
    }
    return true;
}

/// A reshape needs no copy if each gap in the operand's memory falls between two of the new axes.
bool canReshapeInPlace(const ValueType& from, const Shape& to) {
    const Shape strides = stridesOf(from);
    const Shape boundaries = contiguousStrides(to);
    int64_t elements = 1;
    int64_t nextStride = 0;
    for (size_t axis = from.shape.size(); axis-- > 0;) {
        if (from.shape[axis] == 1)
            continue;
        if (elements > 1 && strides[axis] != nextStride && std::ranges::count(boundaries, elements) == 0)
            return false;
        elements *= from.shape[axis];
        nextStride = strides[axis] * from.shape[axis];
    }
    return true;
}

} // namespace

bool isView(const Graph& graph, const Node& node) {
    const libtorch::OperatorSchema* schema = libtorch::findSchema(node.op);
    if (schema == nullptr || node.arguments.empty() || node.results.empty() || node.results[0].empty())
        return false;
    const auto* operand = node.arguments[0].value.as<ValueRef>();
    if (operand == nullptr)
        return false;
    const std::string_view name = shortOperatorName(node.op);
    // Their schemas do not say so, but these return their operand when they have nothing to do.
    if (name.ends_with("dropout") && name != "native_dropout")
        return !node.argument("train").toBool() || node.argument("p").toDouble() == 0;
    if (!schema->parameters[0].isAliased && name != "type_as")
        return false;

    const ValueType& from = graph.typeOf(operand->name);
    const ValueType& to = graph.typeOf(node.results[0]);
    if (std::ranges::count(from.shape, kUnknownSize) + std::ranges::count(to.shape, kUnknownSize) > 0)
        return true;
    if (isAmong(name, {"reshape", "reshape_as", "flatten"}))
        return canReshapeInPlace(from, to.shape);
    if (isAmong(name, {"to", "type_as", "contiguous", "ravel"})) {
        const Argument* copy = node.findArgument("copy");
        const Shape wanted = name == "ravel" ? contiguousStrides(from.shape) : stridesOf(to);
        return from.dtype == to.dtype && (copy == nullptr || !copy->toBool()) &&
               haveSameOrder(from.shape, stridesOf(from), wanted);
    }
    return true;
}

bool isReshapeInDisguise(const Graph& graph, const Node& node) {
    const ValueType& from = graph.typeOf(node.argument("self").toValueName());
    const Shape size = node.argument("size").toInts();
    const Argument& offset = node.argument("storage_offset");
    return elementCount(size) == elementCount(from.shape) &&
           (offset.isNone() || offset.toInt() == from.offset) &&
           haveSameOrder(from.shape, stridesOf(from), contiguousStrides(from.shape)) &&
           haveSameOrder(size, node.argument("stride").toInts(), contiguousStrides(size));
}

Value writeThrough(const Node& view, size_t result, const Value& base, const Value& content) {
    Builder& builder = *base.builder;
    const std::string_view name = shortOperatorName(view.op);
    const auto scatter = [&](const Value& part, const Argument& start, const Argument& end,
                             const Argument& step) {
        return builder.call("aten.slice_scatter.default",
                            {base, part, view.argument("dim"), start, end, step}, base.dtype, base.shape);
    };
    const auto scatterAt = [&](int64_t start, int64_t count) {
        const int64_t axis = base.axis(view.argument("dim").toInt());
        start += start < 0 ? base.size(axis).fixed() : 0;
        return scatter(aten::reshape(content, withSize(base.shape, axis, count)), start, start + count, 1);
    };
    require(content.dtype == base.dtype, "it writes through a view of another element type");

    if (name == "slice")
        return scatter(content, view.argument("start"), view.argument("end"), view.argument("step"));
    if (name == "select")
        return scatterAt(view.argument("index").toInt(), 1);
    if (name == "unbind")
        return scatterAt(static_cast<int64_t>(result), 1);
    if (name == "narrow")
        return scatterAt(view.argument("start").toInt(), view.argument("length").toInt());
    if (isAmong(name, {"split", "split_with_sizes", "chunk"})) {
        const int64_t dim = view.argument("dim").toInt();
        int64_t start = 0;
        for (size_t i = 0; i < result; ++i)
            start += builder.value(view.results[i]).size(dim);
        return scatterAt(start, content.size(dim));
    }
    if (name == "permute") {
        Shape order = view.argument("dims").toInts();
        for (int64_t& dim : order)
            dim = base.axis(dim);
        return aten::permute(content, inversePermutation(order));
    }
    if (name == "transpose")
        return aten::transpose(content, view.argument("dim0").toInt(), view.argument("dim1").toInt());
    if (name == "t")
        return aten::transpose(content, 0, -1);
    const bool keepsOrder = name.ends_with("dropout") ||
                            isAmong(name, {"view", "view_as", "reshape", "reshape_as", "flatten", "unflatten",
                                           "ravel", "squeeze", "unsqueeze", "alias", "detach", "to",
                                           "type_as", "contiguous", "expand", "lift_fresh"});
    require(keepsOrder && content.count() == base.count(), "it writes through {}, which cannot be undone",
            view.op);
    return aten::reshape(content, base.shape);
}

} // namespace fxsleuth::builtin
