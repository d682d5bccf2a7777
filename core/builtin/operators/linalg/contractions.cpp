#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// A number for each axis. Axes with the same one run together.
using Labels = Shape;

/// Letters are labelled by their codes, and the axes of an ellipsis count up to this.
constexpr int64_t kEllipsisEnd = 0;

struct Labelled {
    Value value;
    Labels labels;
};

bool holds(const Labels& labels, int64_t label) {
    return std::ranges::find(labels, label) != labels.end();
}

Labels within(Labels labels, const Labels& others) {
    std::erase_if(labels, [&](int64_t label) { return !holds(others, label); });
    return labels;
}

Labels without(Labels labels, const Labels& others) {
    std::erase_if(labels, [&](int64_t label) { return holds(others, label); });
    return labels;
}

Labels joined(Labels first, const Labels& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Shape axesOf(const Labelled& x, Labels labels) {
    for (int64_t& label : labels)
        label = std::ranges::find(x.labels, label) - x.labels.begin();
    return labels;
}

/// 1 for a label that x lacks.
Sizes sizesAlong(const Labelled& x, const Labels& labels) {
    Sizes sizes;
    for (const int64_t axis : axesOf(x, labels))
        sizes.push_back(axis < x.value.rank() ? x.value.size(axis) : Size(1));
    return sizes;
}

Value arranged(const Labelled& x, const Labels& order) {
    return permute(x.value, axesOf(x, within(order, x.labels)));
}

/// An axis of size 1 broadcasts just as a missing one does, and a repeated label means a diagonal.
Labelled simplified(const Value& value, const Labels& labels) {
    require(std::ssize(labels) == value.rank(), "an operand has the wrong rank");
    Labelled x{value, {}};
    Sizes shape;
    for (int64_t axis = 0; axis < value.rank(); ++axis) {
        if (value.size(axis) != 1) {
            x.labels.push_back(labels[axis]);
            shape.push_back(value.size(axis));
        }
    }
    x.value = reshape(value, shape);
    for (const int64_t label : labels) {
        if (std::ranges::count(x.labels, label) < 2)
            continue;
        for (int moved = 0; moved < 2; ++moved) {
            const int64_t axis = axesOf(x, {label}).front();
            x.value = moveAxis(x.value, axis, x.value.rank() - 1);
            std::rotate(x.labels.begin() + axis, x.labels.begin() + axis + 1, x.labels.end());
        }
        x.value = diagonalOf(x.value);
        x.labels.pop_back();
    }
    return x;
}

Labelled summedTo(const Labelled& x, const Labels& kept) {
    return {sum(x.value, axesOf(x, without(x.labels, kept)), false), within(x.labels, kept)};
}

/// Multiplies, and sums over each label that is not kept.
Labelled contractPair(Labelled x, Labelled y, const Labels& kept) {
    x = summedTo(x, joined(kept, y.labels));
    y = summedTo(y, joined(kept, x.labels));
    // A weight on the right makes a fully connected operator.
    if (x.value.constant() != nullptr)
        std::swap(x, y);
    const Labels shared = within(x.labels, y.labels);
    const Labels batch = within(shared, kept);
    const Labels inner = without(shared, kept);
    const Labels rows = without(x.labels, shared);
    const Labels columns = without(y.labels, shared);
    if (inner.empty()) {
        const Labels all = joined(x.labels, columns);
        return {reshape(x.value, sizesAlong(x, all)) * reshape(arranged(y, all), sizesAlong(y, all)), all};
    }
    const auto asMatrices = [&](const Labelled& operand, const Labels& down, const Labels& across) {
        Sizes shape{product(sizesAlong(operand, down)), product(sizesAlong(operand, across))};
        if (!batch.empty())
            shape.insert(shape.begin(), product(sizesAlong(operand, batch)));
        return reshape(arranged(operand, joined(joined(batch, down), across)), shape);
    };
    const Value left = asMatrices(x, rows, inner);
    const Value result = matmul(left, asMatrices(y, inner, columns));
    return {reshape(result, joinShapes({sizesAlong(x, batch), sizesAlong(x, rows), sizesAlong(y, columns)})),
            joined(joined(batch, rows), columns)};
}

/// `path` names the pairs to contract, whose product joins the end of the list. Without it, left to right.
Value contract(const Call& call, const Values& values, const std::vector<Labels>& labels,
               const Labels& output, const Shape& path = {}) {
    require(!values.empty() && values.size() == labels.size(), "it has the wrong number of operands");
    require(path.empty() || path.size() == 2 * (values.size() - 1), "its path has the wrong length");
    if (std::ranges::any_of(values, [](const Value& value) { return value.count() == 0; }))
        return full(call.builder, call.shape(), 0, call.dtype());
    std::vector<Labelled> operands;
    operands.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i)
        operands.push_back(simplified(cast(values[i], call.dtype()), labels[i]));
    const auto remove = [&](int64_t index) {
        require(index >= 0 && index < std::ssize(operands), "its path names an operand that it lacks");
        Labelled removed = operands[index];
        operands.erase(operands.begin() + index);
        return removed;
    };
    for (size_t step = 0; operands.size() > 1; step += 2) {
        const Labelled y = remove(path.empty() ? 1 : std::max(path[step], path[step + 1]));
        const Labelled x = remove(path.empty() ? 0 : std::min(path[step], path[step + 1]));
        Labels kept = output;
        for (const Labelled& other : operands)
            kept = joined(kept, other.labels);
        operands.insert(path.empty() ? operands.begin() : operands.end(), contractPair(x, y, kept));
    }
    return reshape(arranged(summedTo(operands.front(), output), output), call.shape());
}

Labels parseSubscripts(std::string_view text, int64_t rank) {
    const size_t ellipsis = text.find("...");
    if (ellipsis == std::string_view::npos)
        return {text.begin(), text.end()};
    Labels labels(text.begin(), text.begin() + ellipsis);
    for (int64_t left = rank - (std::ssize(text) - 3); left > 0; --left)
        labels.push_back(kEllipsisEnd - left);
    labels.insert(labels.end(), text.begin() + ellipsis + 3, text.end());
    return labels;
}

/// The axes of the ellipsis, and then the letters that occur once, in alphabetical order.
Labels implicitOutput(const std::vector<Labels>& operands) {
    std::map<int64_t, int> counts;
    for (const Labels& labels : operands) {
        for (const int64_t label : labels)
            ++counts[label];
    }
    Labels output;
    for (const auto& [label, count] : counts) {
        if (label < kEllipsisEnd || count == 1)
            output.push_back(label);
    }
    return output;
}

Values einsum(const Call& call) {
    const std::string equation = replaceAll(call["equation"].toString(), " ", "");
    const size_t arrow = equation.find("->");
    const Values operands = call.tensors("tensors");
    std::string_view terms = std::string_view(equation).substr(0, arrow);
    std::vector<Labels> labels;
    for (const Value& operand : operands) {
        const std::string_view term = terms.substr(0, terms.find(','));
        labels.push_back(parseSubscripts(term, operand.rank()));
        terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    }
    const Labels output = arrow == std::string::npos
                              ? implicitOutput(labels)
                              : parseSubscripts(equation.substr(arrow + 2), std::ssize(call.shape()));
    return contract(call, operands, labels, output, call.has("path") ? call["path"].toInts() : Shape());
}

Value contractAxes(const Call& call, const Shape& firstDims, const Shape& secondDims) {
    require(firstDims.size() == secondDims.size(), "its lists of dimensions differ in length");
    const Value x = call.input();
    const Value y = call.tensor(1);
    const Labels first = firstIntegers(x.rank());
    Labels second = without(firstIntegers(x.rank() + y.rank()), first);
    for (size_t i = 0; i < firstDims.size(); ++i)
        second.at(y.axis(secondDims[i])) = x.axis(firstDims[i]);
    return contract(call, {x, y}, {first, second}, joined(without(first, second), without(second, first)));
}

Values tensorDot(const Call& call) {
    return contractAxes(call, call["dims_self"].toInts(), call["dims_other"].toInts());
}

Values innerProduct(const Call& call) {
    const Shape dims = call.input().rank() == 0 || call.tensor(1).rank() == 0 ? Shape() : Shape{-1};
    return contractAxes(call, dims, dims);
}

} // namespace

std::vector<Decomposition> contractionDecompositions() {
    return {
        {"einsum", einsum},
        {"tensordot", tensorDot},
        {"inner", innerProduct},
        {"outer ger", [](const Call& call) -> Values { return contractAxes(call, {}, {}); }},
    };
}

} // namespace fxsleuth::builtin
