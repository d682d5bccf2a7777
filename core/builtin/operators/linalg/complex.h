#pragma once

#include "core/builtin/rewrite.h"

namespace fxsleuth::builtin {

/// LiteRT can move complex numbers but hardly compute with them, so rules work on their parts.
struct Complex {
    Value real;
    /// Absent for a real tensor.
    std::optional<Value> imaginary;

    Value imaginaryOrZeros() const;
};

/// Takes a real tensor too.
Complex partsOf(const Value& x);
/// Leaves nothing in the file if only partsOf reads it.
Value fromParts(const Complex& z);
/// Along a new last axis.
Value asPairs(const Complex& z);

/// What stands in for an operator's usual rule if the call has complex operands or results; otherwise null.
Rule findComplexRule(const Call& call);

} // namespace fxsleuth::builtin
