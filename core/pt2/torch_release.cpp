#include "core/pt2/torch_release.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <charconv>

namespace fxsleuth {

TorchRelease TorchRelease::parse(std::string_view version) {
    const auto parts = split(version, '.');
    const auto read = [&](size_t part, int& number) {
        return part < parts.size() &&
               std::from_chars(parts[part].begin(), parts[part].end(), number).ec == std::errc();
    };
    TorchRelease release;
    if (!read(0, release.major) || !read(1, release.minor))
        throw Error("{} is not a version of torch; give one such as 2.8", quoteLiteral(version));
    if (!release.isAtLeast(2, 5))
        throw Error("torch {} is too old to load a .pt2 from fxsleuth; use 2.5 or newer", printable(version));
    return release;
}

} // namespace fxsleuth
