#pragma once

#include "core/support/buffer.h"
#include "core/support/file_descriptor.h"

#include <filesystem>

namespace fxsleuth {

namespace fs = std::filesystem;

/// Maps a regular file read-only; pages cost memory only once they are read. Throws Error.
Buffer mapFile(const fs::path& path);

/// A file that appears under its name whole, on commit(), or not at all. Every method throws Error.
class AtomicFile {
public:
    /// Scratch files skip the wait for the disk.
    enum class Durability { Synced, Scratch };

    explicit AtomicFile(const fs::path& path, Durability durability = Durability::Synced);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(Bytes bytes);
    void write(std::string_view text) { write(bytesOf(text)); }
    size_t size() const { return m_size; }
    void commit();

private:
    void flush();
    void writeThrough(Bytes bytes);
    [[noreturn]] void fail() const;

    fs::path m_path;
    fs::path m_partialPath;
    Durability m_durability;
    FileDescriptor m_file;
    std::vector<std::byte> m_pending;
    size_t m_size = 0;
    bool m_isAnonymous = false;
};

/// Writes a whole file through AtomicFile.
void writeFile(const fs::path& path, std::string_view content);

/// Creates the folder and its parents, and checks that files can be written there. Throws Error.
void createFolder(const fs::path& path);

/// Throws what createFolder would, but leaves nothing behind. For failing before long work, not after it.
void requireWritableFolder(const fs::path& path);

} // namespace fxsleuth
