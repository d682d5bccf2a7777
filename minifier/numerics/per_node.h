#pragma once

#include "minifier/numerics/diagnosis.h"

namespace fxsleuth::minifier {

/// Each node's error in a model that has converted and run, on the inputs that its verdict is about.
/// Throws Error or Cancelled.
inline Diagnosis measureAfter(const Verdict& verdict, const Model& model, Converter& converter,
                              Reference& reference, const Tolerance& tolerance, const Limits& limits) {
    const auto measure = verdict.failure ? diagnose : measureNodes;
    return measure(verdict.withFailingInputs.value_or(model), converter, reference, tolerance, limits);
}

} // namespace fxsleuth::minifier
