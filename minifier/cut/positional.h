#pragma once

#include "core/graph/argument.h"

namespace fxsleuth::minifier {

inline NamedArgument positional(std::string name, Argument value) {
    return {std::move(name), std::move(value), NamedArgument::Passing::Positional};
}

} // namespace fxsleuth::minifier
