#pragma once

#include "core/support/files.h"
#include "core/tensor/tensor.h"

#include <functional>

namespace fxsleuth {

struct NamedTensor {
    std::string name;
    Tensor tensor;
};

/// Reads what numpy.savez or savez_compressed wrote, in the file's order. Throws Error.
std::vector<NamedTensor> readNpz(const fs::path& path);

/// Reads one .npy array. Throws Error.
Tensor parseNpy(const Buffer& file);

/// Types that NumPy lacks are widened: bfloat16 and float8 to float32, complex32 to complex64. It hands the
/// file over piece by piece, and so needs little memory.
void writeNpy(const Tensor& tensor, const std::function<void(Bytes)>& write);

/// Types are widened likewise. The caller commits the file.
void writeNpz(const std::vector<NamedTensor>& arrays, AtomicFile& file);

} // namespace fxsleuth
