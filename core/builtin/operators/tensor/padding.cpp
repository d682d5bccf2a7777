#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// What goes before or after the axis.
Value margin(std::string_view mode, const Value& x, int64_t axis, const Size& amount, bool isBefore) {
    const Size size = x.size(axis);
    if (mode == "circular")
        return slice(x, axis, isBefore ? size - amount : Size(0), amount);
    if (mode == "reflect")
        return flip(slice(x, axis, isBefore ? Size(1) : size - 1 - amount, amount), axis);
    require(mode == "replicate", "its mode of padding is unknown");
    return expand(slice(x, axis, isBefore ? Size(0) : size - 1, 1), withSize(x.shape, axis, amount));
}

Value addMargins(std::string_view mode, const Value& x, int64_t axis, const Size& before, const Size& after) {
    Values parts{x};
    if (before != 0)
        parts.insert(parts.begin(), margin(mode, x, axis, before, true));
    if (after != 0)
        parts.push_back(margin(mode, x, axis, after, false));
    return concatenate(parts, axis);
}

Value padWith(std::string_view mode, const Call& call) {
    Value x = call.input();
    const Sizes amounts = call.sizes(call.has("pad") ? "pad" : "padding");
    Sizes before(x.rank(), 0);
    Sizes after(x.rank(), 0);
    for (int64_t i = 0; i < std::ssize(amounts) / 2; ++i) {
        before.at(x.axis(-1 - i)) = amounts[2 * i];
        after.at(x.axis(-1 - i)) = amounts[2 * i + 1];
    }
    if (mode == "constant")
        return pad(x, before, after, call.has("value") ? call["value"] : Argument(0));
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        const auto crop = [&](const Value& whole) {
            return padAlong(whole, axis, smaller(before[axis], 0), smaller(after[axis], 0), 0);
        };
        const auto grow = [&](const Value& core) {
            return addMargins(mode, core, axis, larger(before[axis], 0), larger(after[axis], 0));
        };
        // Only circular padding ignores what a negative amount crops.
        x = mode == "circular" ? grow(crop(x)) : crop(grow(x));
    }
    return x;
}

} // namespace

std::vector<Decomposition> paddingDecompositions() {
    using C = const Call&;
    return {
        {"pad", [](C c) -> Values { return padWith(c["mode"].toString(), c); }},
        {"constant_pad_nd", [](C c) -> Values { return padWith("constant", c); }},
        {"reflection_pad1d reflection_pad2d reflection_pad3d",
         [](C c) -> Values { return padWith("reflect", c); }},
        {"replication_pad1d replication_pad2d replication_pad3d",
         [](C c) -> Values { return padWith("replicate", c); }},
        {"_pad_circular", [](C c) -> Values { return padWith("circular", c); }},
    };
}

} // namespace fxsleuth::builtin
