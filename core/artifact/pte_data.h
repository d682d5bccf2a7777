#pragma once

#include "core/artifact/readers.h"

namespace fxsleuth::artifact {

/// The bytes behind a .pte's or a .ptd's flatbuffer.
class Segments {
public:
    Segments(const Buffer& file, uint64_t base, const Record& root);

    Buffer at(int64_t index) const { return m_segments.at(checked(index)); }
    /// Null if no segment has that key.
    const Buffer* find(const std::string& key) const;

private:
    size_t checked(int64_t index) const;

    std::vector<Buffer> m_segments;
    std::unordered_map<std::string, Buffer> m_named;
};

/// Finds a program's weights and blobs: in its flatbuffer, behind it, or in the .ptd files beside it.
class PteData {
public:
    PteData(Reading& reading, const Record& program);

    /// Both run from the tensor's first byte to the end of what holds it.
    Buffer constant(int64_t index);
    Buffer initialState(int64_t state, int64_t index);
    Buffer blob(const Record& reference) const;
    /// Empty if no file has it.
    std::optional<Buffer> named(const std::string& key);
    /// Adds the weight files to the sections, and warns of missing weights.
    void report();

private:
    struct WeightFile {
        fs::path path;
        std::optional<Segments> segments; ///< Empty until it is needed.
        bool isUsed = false;
    };

    Buffer partOf(const Record& divided, int64_t key, int64_t index);

    Reading& m_reading;
    Record m_program;
    Segments m_segments;
    std::map<int64_t, std::vector<int64_t>> m_offsets;
    std::optional<std::vector<WeightFile>> m_weightFiles;
    std::vector<std::string> m_missingKeys;
};

/// The operators in an XNNPACK delegate's blob; empty if the blob is of a version that we do not know.
std::optional<Graph> readXnnpack(Reading& reading, PteData& data, const Buffer& blob,
                                 const std::string& label, const std::string& position);

} // namespace fxsleuth::artifact
