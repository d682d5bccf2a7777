#include "core/support/files.h"

#include "core/support/error.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <fcntl.h>

namespace fxsleuth {
namespace {

constexpr size_t kWriteBufferSize = 1 << 16;

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

fs::path folderOf(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

fs::path partialPathBeside(const fs::path& path) {
    static std::atomic<int> counter = 0;
    return folderOf(path) / fmt::format(".fxsleuth-{}-{}.partial", ::getpid(), counter++);
}

} // namespace

Buffer mapFile(const fs::path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
    const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status{};
    if (!file.isOpen() || ::fstat(file.get(), &status) != 0)
        throw Error("cannot read {}: {}; check the path", path.string(), lastSystemError());
    if (!S_ISREG(status.st_mode)) {
        throw Error("cannot read {}: it is {}; name a file", path.string(),
                    S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    }
    const auto size = static_cast<size_t>(status.st_size);
    if (size == 0)
        return {};
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address == MAP_FAILED)
        throw Error("cannot map {} into memory: {}", path.string(), lastSystemError());
    const std::shared_ptr<void> mapping(address, [size](void* start) { ::munmap(start, size); });
    return {mapping, Bytes(static_cast<const std::byte*>(address), size)};
}

AtomicFile::AtomicFile(const fs::path& path, Durability durability) : m_path(path), m_durability(durability) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::is_directory(status) || !path.has_filename())
        throw Error("cannot write {}: it is a folder; name a file", path.string());
    if (fs::is_other(status)) {
        // Renaming over /dev/null or a pipe would replace it.
        m_file = FileDescriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        if (fs::exists(status) && fs::is_symlink(path, ignored))
            m_path = fs::canonical(path, ignored);
        m_partialPath = partialPathBeside(m_path);
        // A file with no name leaves nothing behind even after a kill, but not every file system has them.
        m_file = FileDescriptor(::open(folderOf(m_path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
        m_isAnonymous = m_file.isOpen();
        if (!m_isAnonymous)
            m_file =
                FileDescriptor(::open(m_partialPath.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (!m_file.isOpen())
        fail();
}

AtomicFile::~AtomicFile() {
    if (!m_partialPath.empty())
        ::unlink(m_partialPath.c_str());
}

void AtomicFile::write(Bytes bytes) {
    m_size += bytes.size();
    if (m_pending.size() + bytes.size() > kWriteBufferSize)
        flush();
    if (bytes.size() > kWriteBufferSize)
        writeThrough(bytes);
    else
        m_pending.insert(m_pending.end(), bytes.begin(), bytes.end());
}

void AtomicFile::commit() {
    flush();
    if (m_partialPath.empty())
        return;
    if (m_durability == Durability::Synced && ::fsync(m_file.get()) != 0)
        fail();
    const std::string self = fmt::format("/proc/self/fd/{}", m_file.get());
    if (m_isAnonymous &&
        ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, m_partialPath.c_str(), AT_SYMLINK_FOLLOW) != 0)
        fail();
    if (::rename(m_partialPath.c_str(), m_path.c_str()) != 0)
        fail();
    m_partialPath.clear();
}

void AtomicFile::flush() {
    writeThrough(m_pending);
    m_pending.clear();
}

void AtomicFile::writeThrough(Bytes bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(m_file.get(), bytes.data(), bytes.size());
        if (written >= 0)
            bytes = bytes.subspan(written);
        else if (errno != EINTR)
            fail();
    }
}

void AtomicFile::fail() const {
    const bool isFull = errno == ENOSPC || errno == EDQUOT;
    throw Error("cannot write {}: {}; {}", m_path.string(), lastSystemError(),
                isFull ? "free some space there" : "choose a place that exists and is writable");
}

void writeFile(const fs::path& path, std::string_view content) {
    AtomicFile file(path);
    file.write(content);
    file.commit();
}

void createFolder(const fs::path& path) {
    requireWritableFolder(path);
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw Error("cannot create the folder {}: {}; choose another", path.string(), error.message());
}

void requireWritableFolder(const fs::path& path) {
    if (path.empty())
        throw Error("the name of the output folder is empty; name a folder");
    std::error_code ignored;
    fs::path existing = fs::absolute(path);
    while (!fs::exists(existing, ignored) && existing.has_relative_path())
        existing = existing.parent_path();
    // Permission bits do not tell: root passes them all, yet cannot write to /proc.
    const fs::path probe = partialPathBeside(existing / "probe");
    if (::mkdir(probe.c_str(), 0700) != 0)
        throw Error("cannot write to the folder {}: {}; choose another", path.string(), lastSystemError());
    ::rmdir(probe.c_str());
}

} // namespace fxsleuth
