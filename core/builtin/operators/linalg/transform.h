#pragma once

#include "core/builtin/operators/linalg/complex.h"

/// The discrete Fourier transform along one axis.
namespace fxsleuth::builtin::aten {

/// Numbered as in LibTorch.
enum class Scaling { None, ByRoot, ByLength };

/// Which side holds only the first half of a Hermitian sequence, and so has a real other side.
enum class Half { Neither, Input, Output };

struct Transform {
    bool isForward = true;
    Half half = Half::Neither;
    Scaling scaling = Scaling::None;
};

/// The signal is cut, or taken to go on with zeros, to fit the length.
Complex transformAlong(const Complex& z, int64_t axis, int64_t length, const Transform& transform);

} // namespace fxsleuth::builtin::aten
