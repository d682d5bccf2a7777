#pragma once

#include "core/support/buffer.h"

#include <cstdint>
#include <functional>
#include <optional>

namespace fxsleuth {

/// The contents of an entry, compressed.
struct Deflated {
    std::string data;
    uint64_t originalSize = 0;
    uint32_t checksum = 0;

    /// Gives up once the result passes `maxSize`.
    static std::optional<Deflated> of(Bytes contents, size_t maxSize);
};

/// Streams a ZIP archive of any size. Stored entries are aligned, so that a reader can map them. None carries
/// a time, so that equal contents give equal files.
class ZipWriter {
public:
    using Sink = std::function<void(Bytes)>;

    explicit ZipWriter(Sink sink) : m_sink(std::move(sink)) {}

    /// An entry that holds the parts, one after another.
    void add(std::string_view name, const std::vector<Buffer>& parts);
    void add(std::string_view name, std::string_view text) { add(name, {Buffer({}, bytesOf(text))}); }
    void add(std::string_view name, const Deflated& contents);
    void finish();

private:
    struct Entry;

    void beginEntry(std::string_view name, const Entry& entry);
    void emit(Bytes bytes);

    Sink m_sink;
    uint64_t m_size = 0;
    uint64_t m_entries = 0;
    std::string m_directory;
};

} // namespace fxsleuth
