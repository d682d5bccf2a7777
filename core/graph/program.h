#pragma once

#include "core/graph/graph.h"

namespace fxsleuth {

/// How Python arguments and results map to the flat user inputs and outputs, as torch's pytree JSON.
struct CallingConvention {
    std::string inputSpec;
    std::string outputSpec;
    std::vector<std::string> argumentNames;
};

/// The values that a symbol may take; an empty bound is unlimited.
struct SymbolRange {
    std::optional<int64_t> min;
    std::optional<int64_t> max;
};

/// An exported program: a graph, with what Python needs to call it.
struct Program {
    std::string method = "model";
    Graph graph;
    /// One for each of graph.userInputs(); empty if the file has none that we can use.
    std::optional<std::vector<Datum>> exampleInputs;
    /// Empty means positional inputs and a tuple of outputs, as for every graph that we cut or rewrite.
    std::optional<CallingConvention> convention;
    std::map<std::string, SymbolRange> ranges;

    std::string torchVersion;
    int64_t schemaMajor = 8;
    int64_t schemaMinor = 0;
    std::map<std::string, int64_t> opsetVersions{{"aten", 10}};
    /// The dialects that torch verifies it against: "TRAINING" as exported, "ATEN" once functional.
    std::vector<std::string> verifiers{"TRAINING"};
    UnknownFields unknownFields;
    UnknownFields unknownModuleFields;

    /// What the reader had to say about the file, for the user.
    std::vector<std::string> warnings;
};

} // namespace fxsleuth
