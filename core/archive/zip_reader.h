#pragma once

#include "core/support/buffer.h"

#include <cstdint>
#include <map>

namespace fxsleuth {

/// A ZIP archive in memory. Every method throws Error on damage.
class ZipReader {
public:
    explicit ZipReader(Buffer file);

    static bool hasSignature(const Buffer& file) { return file.text().starts_with("PK"); }

    /// The files, in the archive's order.
    const std::vector<std::string>& names() const { return m_names; }
    bool contains(std::string_view name) const { return m_entries.contains(name); }

    /// The entry's contents, checked against its checksum.
    Buffer read(std::string_view name, size_t maxSize = SIZE_MAX) const;
    /// Likewise, but a stored entry is neither touched nor checked, so that it costs no memory until it is
    /// used.
    Buffer map(std::string_view name) const;

private:
    struct Entry {
        uint16_t flags = 0;
        uint16_t method = 0;
        uint32_t checksum = 0;
        uint64_t packedSize = 0;
        uint64_t size = 0;
        uint64_t headerOffset = 0;
    };

    const Entry& entryNamed(std::string_view name) const;
    Buffer packedData(std::string_view name, const Entry& entry) const;

    Buffer m_file;
    std::vector<std::string> m_names;
    std::map<std::string, Entry, std::less<>> m_entries;
};

} // namespace fxsleuth
