#pragma once

#include "core/support/buffer.h"

namespace fxsleuth::pt2 {

/// Says what a file is that is no .pt2, and what to do: "a TorchScript file; export the …".
std::string describeForeignFile(const Buffer& file);

} // namespace fxsleuth::pt2
