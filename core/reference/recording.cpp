#include "core/reference/recording.h"

#include "core/support/error.h"

#include <algorithm>

namespace fxsleuth {

size_t Recording::versionAt(size_t storage, size_t position) const {
    const std::vector<Version>& versions = storages.at(storage);
    const auto later = std::ranges::upper_bound(versions, position, {}, &Version::since);
    return later == versions.begin() ? 0 : later - versions.begin() - 1;
}

Datum Recording::valueAt(const std::string& name, size_t position) const {
    if (const auto number = numbers.find(name); number != numbers.end())
        return number->second;
    const auto found = tensors.find(name);
    if (found == tensors.end())
        throw Error("the value {} was not recorded", name);
    const View& view = found->second;
    const Buffer& contents = storages.at(view.storage).at(versionAt(view.storage, position)).contents;
    return Tensor(view.dtype, view.shape, view.strides, view.offset, contents);
}

} // namespace fxsleuth
