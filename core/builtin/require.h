#pragma once

#include "core/support/error.h"

namespace fxsleuth::builtin {

/// Declines the node being rewritten unless the condition holds. The reason is part of a failure's
/// signature, so it names no shapes.
template <typename... Args>
void require(bool condition, fmt::format_string<Args...> reason, Args&&... args) {
    if (!condition)
        throw Error(reason, std::forward<Args>(args)...);
}

} // namespace fxsleuth::builtin
