#pragma once

#include "core/graph/program.h"

namespace fxsleuth::pt2 {

/// A program from its JSON, validated, without weights or example inputs. Throws Error.
Program decodeProgram(std::string_view json);

/// One entry of the index of weights or constants that archives have from torch 2.9 on.
struct PayloadEntry {
    std::string fileName;
    /// Empty for what is pickled: a custom object or a tensor subclass.
    std::optional<ValueType> type;
};

/// By the attribute that holds each. Throws Error.
std::unordered_map<std::string, PayloadEntry> decodePayloadIndex(std::string_view json);

} // namespace fxsleuth::pt2
