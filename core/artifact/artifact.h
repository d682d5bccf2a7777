#pragma once

#include "core/graph/program.h"
#include "core/support/files.h"

namespace fxsleuth {

enum class ArtifactFormat { Tflite, Circle, Pte };

/// "LiteRT", "Circle" or "ExecuTorch".
std::string_view nameOf(ArtifactFormat format);

/// By the identifier in the file's header; empty for anything else.
std::optional<ArtifactFormat> artifactFormatOf(const Buffer& file);

/// The key in a node's metadata for its place in the file: "3" for the fourth operator or instruction of its
/// method, and "3/7" for the eighth operator inside that delegate, or in the graph that it calls.
inline constexpr std::string_view kPositionKey = "position";
/// The key for the names that the file gives to the node's results, one a line.
inline constexpr std::string_view kTensorNameKey = "tensor_name";
/// The last argument of a delegate's call, if we can decode it.
inline constexpr std::string_view kDelegateContents = "contents";

/// A converted model, as graphs.
struct ArtifactContents {
    ArtifactFormat format = ArtifactFormat::Tflite;
    /// One for each signature or method, in the file's order. A delegate's contents are a Subgraph argument.
    std::vector<Program> methods;
    /// What else the file says, for people: each a heading with its lines.
    std::vector<std::pair<std::string, std::vector<std::string>>> sections;
    std::vector<std::string> warnings;
    /// Whether the file says that its inputs and outputs with four axes are NHWC.
    bool hasChannelsLastIo = false;

    /// Throws Error, which lists the methods, if none has that name.
    size_t indexOf(std::string_view method) const;
};

/// Verifies the file before it reads it. Weights stay in its mapping. Throws Error that gives the reason.
ArtifactContents readArtifact(const fs::path& path);

/// The same for bytes that are at hand. Weight files are looked for beside `path`.
ArtifactContents parseArtifact(const Buffer& file, const fs::path& path);

} // namespace fxsleuth
