#pragma once

#include "core/support/buffer.h"

#include <cstdint>
#include <functional>

namespace fxsleuth {

/// Streams a ZIP archive of any size. Entries are stored and aligned, so that a reader can map them, and
/// carry no time, so that equal contents give equal files.
class ZipWriter {
public:
    using Sink = std::function<void(Bytes)>;

    explicit ZipWriter(Sink sink) : m_sink(std::move(sink)) {}

    /// An entry that holds the parts, one after another.
    void add(std::string_view name, const std::vector<Buffer>& parts);
    void add(std::string_view name, std::string_view text) { add(name, {Buffer({}, bytesOf(text))}); }
    void finish();

private:
    void emit(Bytes bytes);

    Sink m_sink;
    uint64_t m_size = 0;
    uint64_t m_entries = 0;
    std::string m_directory;
};

} // namespace fxsleuth
