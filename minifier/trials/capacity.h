#pragma once

#include <cstddef>

namespace fxsleuth::minifier {

/// What the machine, or the container, has for more trials.
struct Capacity {
    size_t cores = 1;
    size_t freeBytes = 0;
    /// The peak of our largest child process so far, which a job is taken to need.
    size_t bytesPerJob = 0;

    static Capacity measure();
    /// How many trials can run at once, the one that already has its memory included.
    size_t jobs() const;
};

} // namespace fxsleuth::minifier
