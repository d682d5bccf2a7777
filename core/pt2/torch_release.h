#pragma once

#include <compare>
#include <string_view>

namespace fxsleuth {

/// A release of torch, which decides what an archive for it may hold: old ones refuse fields they do not
/// know.
struct TorchRelease {
    int major = 2;
    int minor = 14;

    /// Reads "2.8.0+cpu". Throws Error for anything else, and for a release that cannot load a .pt2 of ours.
    static TorchRelease parse(std::string_view version);

    bool isAtLeast(int otherMajor, int otherMinor) const {
        return *this >= TorchRelease{otherMajor, otherMinor};
    }
    auto operator<=>(const TorchRelease& other) const = default;
};

} // namespace fxsleuth
