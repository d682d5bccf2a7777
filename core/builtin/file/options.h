#pragma once

#include "core/graph/graph.h"

#include <flatbuffers/reflection_generated.h>

namespace fxsleuth::builtin {

struct OptionTable {
    /// Its number in BuiltinOptions or BuiltinOptions2; 0 if the operator has no options.
    int64_t kind = 0;
    bool isInSecondUnion = false;
    flatbuffers::Offset<void> table;
};

/// Adds a subgraph to the file, and returns its number.
using CalleeWriter = std::function<int32_t(const Subgraph& callee)>;

/// Writes the node's named arguments into the fields of those names. An enumerator is given by its name, a
/// tensor type also as a DType, a subgraph's number as the Subgraph, and a flexbuffer as an ArgumentDict.
OptionTable addOptions(flatbuffers::FlatBufferBuilder& builder, const reflection::EnumVal& op,
                       const Node& node, const CalleeWriter& addCallee);

} // namespace fxsleuth::builtin
