#pragma once

#include "core/converter/converter.h"

#include <limits>

namespace fxsleuth::builtin {

/// One entry point of the file.
struct Signature {
    std::string key;
    /// Of "tfl." operators, with outputs that are distinct results.
    const Graph* graph = nullptr;
    std::vector<std::string> outputNames;
};

struct FileFormat {
    bool isCircle = false;
    /// Notes in the file that its inputs and outputs with four axes are NHWC.
    bool hasChannelsLastIo = false;
    /// In a file that would be larger, the weights lie outside the flatbuffer.
    size_t flatbufferLimit = std::numeric_limits<int32_t>::max();

    static FileFormat of(const ConverterSettings& settings);
};

/// A .tflite or a .circle whose weights have not been copied yet.
struct TfliteFile {
    struct Weight {
        /// Where its data starts in the file.
        size_t position = 0;
        Tensor data;
    };

    /// Everything but the weights, which it expects to follow it.
    Buffer head;
    std::vector<Weight> weights;
};

/// Throws Error if the graphs do not fit the format, and std::logic_error if they are malformed.
TfliteFile layOutFile(const std::vector<Signature>& signatures, const FileFormat& format);

/// Writes the file whole or not at all, with copies of only a few weights in memory at a time. Throws Error.
void writeTflite(const TfliteFile& file, const fs::path& path,
                 AtomicFile::Durability durability = AtomicFile::Durability::Scratch);

} // namespace fxsleuth::builtin
