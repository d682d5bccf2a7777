#include "core/builtin/passes/layout/orders.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Neighbouring axes of a reshape's operand, and those of its result that hold the same elements.
struct AxisGroup {
    Shape from;
    Shape to;
};

/// As many groups as can be told apart; none if the sizes cannot be matched.
std::vector<AxisGroup> groupAxes(const Sizes& from, const Sizes& to) {
    const Shape fromAxes = essentialOrder(firstIntegers(std::ssize(from)), from);
    const Shape toAxes = essentialOrder(firstIntegers(std::ssize(to)), to);
    std::vector<AxisGroup> groups;
    AxisGroup open;
    auto next = toAxes.begin();
    Size fromCount = 1;
    for (const int64_t axis : fromAxes) {
        open.from.push_back(axis);
        fromCount *= from[axis];
        Size toCount = 1;
        const auto last = std::find_if(next, toAxes.end(),
                                       [&](int64_t other) { return (toCount *= to[other]) == fromCount; });
        if (last == toAxes.end())
            continue;
        open.to.assign(next, last + 1);
        groups.push_back(std::exchange(open, {}));
        next = last + 1;
        fromCount = 1;
    }
    return open.from.empty() && next == toAxes.end() ? groups : std::vector<AxisGroup>();
}

} // namespace

Shape channelsLastOrder(int64_t rank) {
    Shape order = firstIntegers(rank);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

Shape orderWithout(const Shape& order, const Shape& axes) {
    Shape left;
    for (const int64_t axis : order) {
        if (std::ranges::find(axes, axis) == axes.end())
            left.push_back(axis - std::ranges::count_if(axes, [&](int64_t gone) { return gone < axis; }));
    }
    return left;
}

Shape trailingOrder(const Shape& order, int64_t rank) {
    return orderWithout(order, firstIntegers(std::ssize(order) - rank));
}

Shape essentialOrder(const Shape& order, const Sizes& shape) {
    Shape essential = order;
    std::erase_if(essential, [&](int64_t axis) { return shape.at(axis) == 1; });
    return essential;
}

std::optional<Shape> orderAfterReshape(const Shape& order, const Sizes& from, const Sizes& to) {
    const Shape stored = essentialOrder(order, from);
    Shape result = firstIntegers(std::ssize(to));
    if (std::ranges::is_sorted(stored))
        return result;

    const std::vector<AxisGroup> groups = groupAxes(from, to);
    Shape essential;
    for (auto next = stored.begin(); next != stored.end();) {
        const auto group = std::ranges::find_if(groups, [&](const AxisGroup& candidate) {
            return std::ranges::mismatch(candidate.from, std::span(next, stored.end())).in1 ==
                   candidate.from.end();
        });
        if (group == groups.end())
            return std::nullopt;
        essential.insert(essential.end(), group->to.begin(), group->to.end());
        next += std::ssize(group->from);
    }
    // Axes of size 1 keep their places.
    auto next = essential.begin();
    for (int64_t& axis : result) {
        if (to[axis] != 1)
            axis = *next++;
    }
    return result;
}

} // namespace fxsleuth::builtin
