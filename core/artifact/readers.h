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

    void addLine(std::string_view heading, const std::string& label, const std::string& line);
    /// Adds the graph's facts to the sections, under `label`.
    Graph finish(GraphBuilder& builder, const std::string& label);
};

inline constexpr auto kQuantisationKey = "quantisation";

/// The lines under a heading, which is added if it is new.
std::vector<std::string>& sectionOf(ArtifactContents& contents, std::string_view heading);

/// The enumerator in a tensor's field, in lower case: "float32".
std::string elementName(const Record& tensor, const char* field);

/// The tables' fields, as in "scale=0.5, zero_point=3", with long lists cut short and empty ones left out.
std::string describe(std::initializer_list<Record> tables);

/// The text that the bytes hold, if that is short and plain, or else their size.
std::string describeBytes(const Buffer& bytes);

/// Circle too.
void readTflite(Reading& reading);
void readPte(Reading& reading);

} // namespace fxsleuth::artifact
