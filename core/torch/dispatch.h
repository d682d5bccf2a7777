#pragma once

#include "core/torch/kernel.h"

namespace fxsleuth::libtorch {

struct CallArgument {
    std::string name; ///< Empty for the next positional one.
    c10::IValue value;
};

/// Calls an operator by name, taking arguments as leniently as Python does, and
/// returns what it returns. `beforeWrite` hears of each tensor that it may write to. Throws Error or
/// c10::Error.
std::vector<c10::IValue> callOperator(const std::string& op, const std::vector<CallArgument>& arguments,
                                      const std::function<void(const at::Tensor&)>& beforeWrite);

} // namespace fxsleuth::libtorch
