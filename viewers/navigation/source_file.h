#pragma once

#include "core/graph/source_info.h"
#include "core/support/files.h"
#include "viewers/origins.h"

namespace fxsleuth::viewers {

/// Where the files that a model names may be on this machine.
struct SourcePlaces {
    fs::path modelFolder;
    /// Recorded paths, and the files that the user chose for them. Their neighbours are found likewise.
    std::map<std::string, fs::path> located;
};

struct SourceLine {
    int number = 0;
    std::string text;
    /// The nodes with this line in their call stack.
    std::vector<std::string> origins;
};

/// The file of one frame of a call stack.
struct SourceFile {
    enum class State {
        Matches,
        Moved,   ///< The frame's code is on another line now.
        Changed, ///< The frame's code is no longer in the file.
        Missing, ///< `lines` holds just those that the model recorded.
    };

    State state = State::Missing;
    /// Absolute, with links resolved. Empty if it is missing.
    fs::path path;
    /// Why a file that exists was not read.
    std::string obstacle;
    std::vector<SourceLine> lines;
    /// The frame's place in `lines`; empty if the file has become too short.
    std::optional<size_t> row;
};

/// The path comes from a model, so only a regular file of text and of bounded size is read.
SourceFile loadSource(const SourceFrame& frame, const Graph& model, const SourcePlaces& places);

/// The program and its arguments that open a Python file in an editor. `command` may hold {file} and {line}.
/// Throws Error if that could do more than open it.
std::vector<std::string> editorArguments(std::string_view command, const fs::path& file, int line);

} // namespace fxsleuth::viewers
