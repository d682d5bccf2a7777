#pragma once

#include "core/support/buffer.h"

namespace fxsleuth::fuzz {

/// One of our parsers, with what uses its result. It may throw Error; anything else is a finding.
struct Target {
    std::string_view name;
    void (*run)(const Buffer& input);
    /// Valid inputs to start from.
    std::vector<std::string> (*seeds)();
};

std::span<const Target> allTargets();

} // namespace fxsleuth::fuzz
