#include "minifier/trials/digest.h"

#include <fmt/format.h>

#include <xxhash.h>

namespace fxsleuth::minifier {

std::string digestOf(Bytes bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace fxsleuth::minifier
