#include "core/builtin/passes/views.h"

#include "core/builtin/aten.h"
#include "core/support/text.h"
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

/// Works for any view of fixed sizes: LibTorch says which elements it shows.
Value writeByPosition(const Node& view, size_t result, const Value& base, const Value& content) {
    constexpr int64_t kMostElements = int64_t{1} << 24;
    Builder& builder = *base.builder;
    const ValueType& type = builder.graph().typeOf(viewedOperand(view, result));
    const bool readsStorage = view.op.find("as_strided") != std::string::npos;
    require(view.operands().size() == 1 && base.count().fixed() <= kMostElements &&
                (!readsStorage || (type.offset == 0 && haveSameOrder(type.shape, stridesOf(type),
                                                                     contiguousStrides(type.shape)))),
            "it writes through {}, which cannot be undone", view.op);
    Tensor all = Tensor::of(base.shape.fixed(), firstIntegers(base.count()));
    const Shape shown =
        tensorsIn(libtorch::evaluate(view, [&](const std::string&) { return all; })).at(result).toInts();
    Shape sorted = shown;
    std::ranges::sort(sorted);
    require(std::ranges::adjacent_find(sorted) == sorted.end(),
            "it writes through {}, which shows an element twice", view.op);
    if (shown.empty())
        return base;
    const Value flat = aten::reshape(base, {base.count()});
    return aten::reshape(
        builder.call("aten.index_copy.default",
                     {flat, 0, builder.integers(shown), aten::reshape(content, {shown.size()})}, flat.dtype,
                     flat.shape),
        base.shape);
}

/// An einsum of one operand that sums over nothing only permutes it, or takes its diagonals.
bool isEinsumView(const Node& node) {
    if (node.argument("tensors").toList().size() != 1)
        return false;
    const std::string equation = replaceAll(node.argument("equation").toString(), " ", "");
    const size_t arrow = equation.find("->");
    const std::string_view left = std::string_view(equation).substr(0, arrow);
    return std::ranges::all_of(left, [&](char label) {
        return arrow != std::string::npos ? equation.find(label, arrow) != std::string::npos
                                          : label == '.' || std::ranges::count(left, label) == 1;
    });
}

/// For the operators that give a view without saying so in their schemas.
bool isUndeclaredView(const Graph& graph, const Node& node) {
    const std::string_view name = shortOperatorName(node.op);
    if (name.ends_with("dropout") && name != "native_dropout")
        return !node.argument("train").toBool() || node.argument("p").toDouble() == 0;
    if (name == "einsum")
        return isEinsumView(node);
    if (name == "sum_to_size")
        return graph.typeOf(viewedOperand(node, 0)).shape == graph.typeOf(node.results[0]).shape;
    return isAmong(name, {"type_as", "meshgrid", "_unsafe_view", "unsafe_chunk", "unsafe_split",
                          "unsafe_split_with_sizes"});
}

bool hasKnownLayout(const ValueType& type) {
    return std::ranges::count(type.shape, kUnknownSize) + std::ranges::count(type.strides, kUnknownSize) == 0;
}

} // namespace

Sharing sharingOf(const Graph& graph, const Node& node) {
    const libtorch::OperatorSchema* schema = libtorch::findSchema(node.op);
    if (schema == nullptr || node.arguments.empty() || node.results.empty() || node.results[0].empty())
        return Sharing::No;
    const bool isDeclared =
        schema->parameters[0].isAliased && node.arguments[0].value.as<ValueRef>() != nullptr;
    if (!isDeclared && !isUndeclaredView(graph, node))
        return Sharing::No;
    const std::string_view name = shortOperatorName(node.op);
    const bool reshapes = isAmong(name, {"reshape", "reshape_as", "flatten"});
    if (!reshapes && !isAmong(name, {"to", "type_as", "contiguous", "ravel"}))
        return Sharing::Yes;

    // These copy if they must.
    const ValueType& from = graph.typeOf(viewedOperand(node, 0));
    const ValueType& to = graph.typeOf(node.results[0]);
    const Argument* copy = node.findArgument("copy");
    if (from.dtype != to.dtype || (copy != nullptr && copy->toBool()))
        return Sharing::No;
    if (!hasKnownLayout(from) || !hasKnownLayout(to)) {
        const Argument* format = node.findArgument("memory_format");
        const bool keepsLayout = isAmong(name, {"to", "type_as"}) && (format == nullptr || format->isNone());
        return keepsLayout ? Sharing::Yes : Sharing::DependsOnData;
    }
    const Shape wanted = name == "ravel" ? contiguousStrides(from.shape) : stridesOf(to);
    const bool fits =
        reshapes ? canReshapeInPlace(from, to.shape) : haveSameOrder(from.shape, stridesOf(from), wanted);
    return fits ? Sharing::Yes : Sharing::No;
}

std::string viewedOperand(const Node& node, size_t result) {
    const Argument* list = node.findArgument("tensors");
    return (list != nullptr ? list->toList().at(result) : node.arguments.at(0).value).toValueName();
}

bool isView(const Graph& graph, const Node& node) {
    return sharingOf(graph, node) == Sharing::Yes && node.arguments[0].value.as<ValueRef>() != nullptr;
}

bool isReshapeInDisguise(const Graph& graph, const Node& node) {
    const auto isNumber = [&](const std::string& name) { return !graph.typeOf(name).isTensor(); };
    if (std::ranges::any_of(node.operands(), isNumber))
        return false;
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
    const auto scatterAt = [&](const Argument& from, const Size& count) {
        const int64_t axis = base.axis(view.argument("dim").toInt());
        const Value part = aten::reshape(content, withSize(base.shape, axis, count));
        if (const auto* given = from.as<int64_t>()) {
            const Size start = *given < 0 ? base.size(axis) + *given : Size(*given);
            return scatter(part, builder.number(start), builder.number(start + count), 1);
        }
        const Value positions = aten::range(builder, count) + from;
        const Value wrapped = aten::where(aten::compare("lt", positions, 0),
                                          positions + builder.number(base.size(axis)), positions);
        return builder.call("aten.index_copy.default", {base, axis, wrapped, part}, base.dtype, base.shape);
    };
    require(content.dtype == base.dtype, "it writes through a view of another element type");

    if (name == "slice")
        return scatter(content, view.argument("start"), view.argument("end"), view.argument("step"));
    if (name == "select")
        return scatterAt(view.argument("index"), 1);
    if (name == "unbind")
        return scatterAt(static_cast<int64_t>(result), 1);
    if (view.op == "aten.narrow.default")
        return scatterAt(view.argument("start"), builder.size(view.argument("length")));
    if (isAmong(name, {"split", "split_with_sizes", "chunk"})) {
        const int64_t dim = view.argument("dim").toInt();
        Size start = 0;
        for (size_t i = 0; i < result; ++i)
            start += builder.value(view.results[i]).size(dim);
        return scatterAt(builder.number(start), content.size(dim));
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
    if (!keepsOrder || (name == "expand" && content.count() != base.count()))
        return writeByPosition(view, result, base, content);
    return aten::reshape(content, base.shape);
}

} // namespace fxsleuth::builtin
