#pragma once

#include "minifier/numerics/diagnosis.h"

namespace fxsleuth::minifier {

/// For storing a diagnosis. Unlike toJson it keeps every field, NaN and infinity included.
Json encodeDiagnosis(const Diagnosis& diagnosis);
/// Throws Error for anything that encodeDiagnosis did not write.
Diagnosis decodeDiagnosis(const Json& stored);

} // namespace fxsleuth::minifier
