#pragma once

#include "core/graph/program.h"
#include "core/support/files.h"

namespace fxsleuth {

/// The program's flat user inputs from an .npz, whose arrays are named after the inputs, or input_0, input_1,
/// … or arr_0, arr_1, … in their order. Inputs that export fixed to a literal need no array. Throws Error.
std::vector<Datum> readInputsFile(const fs::path& path, const Program& program);

/// The same values, laid out as the type says. The graph's views were recorded for the strides of the
/// example, such as channels-last.
Tensor withAxisOrderOf(const ValueType& type, const Tensor& tensor);

} // namespace fxsleuth
