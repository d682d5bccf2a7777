#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin::circle {

/// What onert's CPU kernel computes correctly. Null if it has none.
const Kernel* findOnertKernel(std::string_view name);
bool onertTakes(std::string_view name, DType dtype);

/// Declines unless onert has the operator for these operands and results.
void requireKernel(const Builder& builder, std::string_view name, const ArgumentList& operands,
                   const std::vector<ValueType>& results);

} // namespace fxsleuth::builtin::circle
