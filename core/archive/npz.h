#pragma once

#include "core/support/files.h"
#include "core/tensor/tensor.h"

namespace fxsleuth {

struct NamedTensor {
    std::string name;
    Tensor tensor;
};

/// Reads what numpy.savez or savez_compressed wrote, in the file's order. Throws Error.
std::vector<NamedTensor> readNpz(const fs::path& path);

/// Reads one .npy array. Throws Error.
Tensor parseNpy(const Buffer& file);

/// Types that NumPy lacks are widened: bfloat16 and float8 to float32, complex32 to complex64.
/// The caller commits the file.
void writeNpz(const std::vector<NamedTensor>& arrays, AtomicFile& file);

} // namespace fxsleuth
