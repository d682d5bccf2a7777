#pragma once

#include "core/graph/argument.h"

#include <unordered_map>

namespace fxsleuth::builtin {

/// The value that stands in for each of some others.
using Replacements = std::unordered_map<std::string, std::string>;

/// For replaceOperands and replaceValues. It refers to the map, and so sees later entries too.
inline auto renaming(const Replacements& replacements) {
    return [&replacements](const std::string& name) -> Argument {
        const auto found = replacements.find(name);
        return ValueRef{found == replacements.end() ? name : found->second};
    };
}

} // namespace fxsleuth::builtin
