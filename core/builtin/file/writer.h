#pragma once

#include "core/graph/graph.h"

#include <filesystem>

namespace fxsleuth::builtin {

/// A .tflite whose weights have not been copied yet.
struct TfliteFile {
    /// Everything but the weights, which it expects to follow it.
    Buffer head;
    std::vector<Tensor> weights;
};

/// The names of the program's flat user outputs that are tensors.
std::vector<std::string> tensorOutputNames(const Graph& graph);

/// Takes a graph of "tfl." operators whose outputs are distinct results. Throws Error if it does not fit the
/// format.
TfliteFile layOutTflite(const Graph& graph, const std::vector<std::string>& outputNames);

/// Writes the file whole or not at all, with a copy of at most one weight in memory. Throws Error.
void writeTflite(const TfliteFile& file, const std::filesystem::path& path);

} // namespace fxsleuth::builtin
