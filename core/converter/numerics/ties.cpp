#include "core/converter/numerics/ties.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::numerics {
namespace {

/// The rows of a row-major tensor along one axis.
struct Lanes {
    int64_t count = 1;
    int64_t stride = 1;

    /// In a tensor whose lanes have that length.
    size_t positionOf(int64_t lane, int64_t place, int64_t length) const {
        return (lane / stride * length + place) * stride + lane % stride;
    }
};

bool has(const Node& node, std::string_view flag, bool value) {
    const Argument* argument = node.findArgument(flag);
    return argument != nullptr && argument->as<bool>() != nullptr && argument->toBool() == value;
}

Lanes lanesOf(const Node& node, const Shape& shape) {
    const Argument* dim = node.findArgument("dim");
    const bool isGiven = dim != nullptr && dim->as<int64_t>() != nullptr;
    if (shape.empty() || (!isGiven && shortOperatorName(node.op).starts_with("argm")))
        return {};
    const int64_t given = isGiven ? dim->toInt() : -1;
    const int64_t axis = given < 0 ? given + std::ssize(shape) : given;
    return {.count = elementCount(shape) / shape.at(axis), .stride = contiguousStrides(shape).at(axis)};
}

void sortWithNanLast(std::vector<double>& values) {
    std::ranges::sort(values, [](double a, double b) { return a < b || (!std::isnan(a) && std::isnan(b)); });
}

/// Lane after lane. Empty if an index is out of range or comes twice.
std::optional<std::vector<double>> pickedScores(const Node& node, const Tensor& scores,
                                                const Tensor& indices) {
    const Lanes lanes = lanesOf(node, scores.shape());
    const int64_t length = scores.count() / lanes.count;
    const int64_t picks = indices.count() / lanes.count;
    const std::vector<double> values = scores.toDoubles();
    const std::vector<int64_t> places = indices.toInts();
    std::vector<bool> isTaken(values.size());
    std::vector<double> all;
    for (int64_t lane = 0; lane < lanes.count; ++lane) {
        std::vector<double> picked;
        for (int64_t pick = 0; pick < picks; ++pick) {
            const int64_t place = places[lanes.positionOf(lane, pick, picks)];
            if (place < 0 || place >= length || isTaken[lanes.positionOf(lane, place, length)])
                return std::nullopt;
            isTaken[lanes.positionOf(lane, place, length)] = true;
            picked.push_back(values[lanes.positionOf(lane, place, length)]);
        }
        if (has(node, "sorted", false))
            sortWithNanLast(picked);
        all.insert(all.end(), picked.begin(), picked.end());
    }
    return all;
}

bool match(std::vector<double> expected, std::vector<double> actual, const Tolerance& tolerance) {
    const Shape shape{std::ssize(expected)};
    return compare(Tensor::of(shape, std::move(expected)), Tensor::of(shape, std::move(actual)), tolerance)
               .difference == Difference::None;
}

Tensor sortedInLanes(const Node& node, const Tensor& tensor) {
    const Lanes lanes = lanesOf(node, tensor.shape());
    const std::vector<double> values = tensor.toDoubles();
    std::vector<double> row(values.size() / lanes.count);
    std::vector<double> sorted;
    for (int64_t lane = 0; lane < lanes.count; ++lane) {
        for (int64_t place = 0; place < std::ssize(row); ++place)
            row[place] = values[lanes.positionOf(lane, place, std::ssize(row))];
        sortWithNanLast(row);
        sorted.insert(sorted.end(), row.begin(), row.end());
    }
    return Tensor::of({tensor.count()}, std::move(sorted));
}

} // namespace

bool isTie(const Node& node, const Tensor& scores, bool areConvertersOwn, const Tensor& expected,
           const Tensor& actual, const Tolerance& tolerance) {
    const bool areExact = areConvertersOwn || isDiscrete(scores.dtype());
    // A stable sort leaves no choice among equal scores.
    if ((areExact && has(node, "stable", true)) || !isDiscrete(actual.dtype()) ||
        actual.shape() != expected.shape() || scores.count() == 0)
        return false;
    const auto wanted = pickedScores(node, scores, expected);
    const auto got = pickedScores(node, scores, actual);
    return wanted && got &&
           match(*wanted, *got, areExact ? Tolerance{.rtol = 0, .atol = 0} : resolve(tolerance, scores));
}

bool differsOnlyInOrder(const Node& node, const Tensor& expected, const Tensor& actual,
                        const Tolerance& tolerance) {
    if (!has(node, "sorted", false) || expected.shape() != actual.shape() || expected.count() == 0)
        return false;
    const Tolerance bounds =
        isDiscrete(expected.dtype()) ? Tolerance{.rtol = 0, .atol = 0} : resolve(tolerance, expected);
    return compare(sortedInLanes(node, expected), sortedInLanes(node, actual), bounds).difference ==
           Difference::None;
}

} // namespace fxsleuth::numerics
