#pragma once

#include "core/artifact/flatbuffer.h"
#include "core/artifact/graph_builder.h"

namespace fxsleuth::artifact {

/// The file that is being read, and what has been found in it so far.
struct Reading {
    fs::path path;
    Buffer file;
    Budget budget;
    ArtifactContents contents;
    std::vector<std::string> warnings;

    /// Adds the graph's facts to the sections, under `label`.
    Graph finish(GraphBuilder& builder, const std::string& label);
};

inline constexpr auto kQuantisationKey = "quantisation";

/// Circle too.
void readTflite(Reading& reading);

} // namespace fxsleuth::artifact
