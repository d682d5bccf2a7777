#include "core/support/files.h"

#include "core/support/full_disk.h"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <fcntl.h>
#include <random>

namespace fxsleuth {
namespace {

constexpr size_t kWriteBufferSize = 1 << 16;
constexpr std::string_view kPartialPrefix = ".fxsleuth-";
constexpr std::string_view kPartialSuffix = ".partial";

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

fs::path folderOf(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : fs::path(".");
}

/// Random, since processes in two containers can have one number.
fs::path partialPathIn(const fs::path& folder) {
    thread_local std::mt19937_64 numbers(std::random_device{}());
    return folder / fmt::format("{}{:016x}{}", kPartialPrefix, numbers(), kPartialSuffix);
}

/// Of runs that were killed. One that lives holds a lock on its file.
void removeAbandonedPartials(const fs::path& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const fs::path& path = entry->path();
        const std::string name = path.filename();
        if (!name.starts_with(kPartialPrefix) || !name.ends_with(kPartialSuffix) ||
            ::rmdir(path.c_str()) == 0)
            continue;
        const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
        if (file.isOpen() && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0)
            ::unlink(path.c_str());
    }
}

FileDescriptor createLocked(const fs::path& path, int flags) {
    FileDescriptor file(::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666));
    if (file.isOpen())
        ::flock(file.get(), LOCK_EX);
    return file;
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
        if (durability == Durability::Synced)
            removeAbandonedPartials(folderOf(m_path));
        m_partialPath = partialPathIn(folderOf(m_path));
        // A file with no name leaves nothing behind even after a kill, but not every file system has them.
        m_file = createLocked(folderOf(m_path), O_TMPFILE);
        m_isAnonymous = m_file.isOpen();
        // Until it is locked, another run may take it for abandoned.
        while (!m_isAnonymous) {
            m_file = createLocked(m_partialPath, O_CREAT | O_EXCL);
            if (!m_file.isOpen() || fs::exists(m_partialPath, ignored))
                break;
        }
    }
    if (!m_file.isOpen())
        fail();
}

AtomicFile::~AtomicFile() {
    if (!m_partialPath.empty())
        ::unlink(m_partialPath.c_str());
}

void AtomicFile::write(Bytes bytes) {
    // The first write is often the only one, and a caller with several files must learn of a full disk before
    // it commits any.
    const bool isFirst = std::exchange(m_size, m_size + bytes.size()) == 0;
    if (m_pending.size() + bytes.size() > kWriteBufferSize)
        flush();
    if (isFirst || bytes.size() > kWriteBufferSize)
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
    const auto linkAs = [&](const fs::path& name) {
        return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    const auto replace = [&] { return ::rename(m_partialPath.c_str(), m_path.c_str()) == 0; };
    // A link cannot replace a file, so that takes a second name.
    if (!(m_isAnonymous ? linkAs(m_path) || (linkAs(m_partialPath) && replace()) : replace()))
        fail();
    ::flock(m_file.get(), LOCK_UN);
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
    const int code = errno;
    throwIfDiskIsFull(code, folderOf(m_path));
    throw Error("cannot write {}: {}; choose a place that exists and is writable", m_path.string(),
                std::generic_category().message(code));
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
    throwIfDiskIsFull(error.value(), path);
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
    removeAbandonedPartials(existing);
    // Permission bits do not tell: root passes them all, yet cannot write to /proc.
    const fs::path probe = partialPathIn(existing);
    if (::mkdir(probe.c_str(), 0700) != 0)
        failToWriteTo(path, std::error_code(errno, std::generic_category()));
    ::rmdir(probe.c_str());
}

} // namespace fxsleuth
