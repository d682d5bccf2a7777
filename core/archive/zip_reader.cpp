#include "core/archive/zip_reader.h"

#include "core/archive/byte_reader.h"
#include "core/archive/zip_format.h"
#include "core/support/text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace fxsleuth {
namespace {

// Deflate cannot do better than this, so a larger claim is a lie.
constexpr uint64_t kMaxDeflateRatio = 1032;
constexpr size_t kMaxCommentSize = 0xffff;

struct Directory {
    uint64_t entries = 0;
    uint64_t offset = 0;
};

Directory findDirectory(std::string_view file) {
    std::string signature;
    appendField<uint32_t>(signature, zip::kEndRecord);
    const size_t tail = file.size() - std::min(file.size(), kMaxCommentSize + zip::kEndRecordSize);
    const size_t found = file.substr(tail).rfind(signature);
    if (found == std::string_view::npos || file.size() - tail - found < zip::kEndRecordSize)
        throw Error("the archive has no end, so it is truncated");
    const size_t end = tail + found;

    if (end >= zip::kEndLocator64Size) {
        ByteReader locator(file, end - zip::kEndLocator64Size);
        if (locator.read<uint32_t>() == zip::kEndLocator64) {
            locator.take(4);
            ByteReader record(file, locator.read<uint64_t>());
            if (record.read<uint32_t>() != zip::kEndRecord64)
                throw Error("the archive's end record is damaged");
            record.take(28);
            const auto entries = record.read<uint64_t>();
            record.take(8);
            return {entries, record.read<uint64_t>()};
        }
    }
    ByteReader record(file, end + 10);
    const auto entries = record.read<uint16_t>();
    record.take(4);
    return {entries, record.read<uint32_t>()};
}

/// Replaces each value that did not fit in 32 bits by the one in the ZIP64 field.
void widen(std::string_view extraFields, std::initializer_list<uint64_t*> values) {
    ByteReader fields(extraFields);
    while (fields.remaining() >= 4) {
        const auto id = fields.read<uint16_t>();
        ByteReader field(fields.take(std::min<size_t>(fields.read<uint16_t>(), extraFields.size())));
        for (uint64_t* value : values) {
            if (id == zip::kZip64Field && *value == zip::kSeeZip64)
                *value = field.read<uint64_t>();
        }
    }
}

Buffer inflateEntry(std::string_view name, Bytes packed, size_t size) {
    if (size / kMaxDeflateRatio > packed.size())
        throw Error("the entry {} claims an impossible size", printable(name));
    // Not zeroed, so a false size costs no memory.
    const std::shared_ptr<std::byte[]> data(new (std::nothrow) std::byte[size + 1]);
    z_stream stream{};
    if (!data || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        throw Error("there is not enough memory to unpack the entry {} ({})", printable(name),
                    formatSize(size));
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.next_out = reinterpret_cast<Bytef*>(data.get());
    constexpr size_t kMaxStep = size_t{1} << 30;
    int status = Z_OK;
    while (status == Z_OK) {
        stream.avail_in = std::min<size_t>(packed.size() - stream.total_in, kMaxStep);
        stream.avail_out = std::min<size_t>(size + 1 - stream.total_out, kMaxStep);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    const size_t produced = stream.total_out;
    inflateEnd(&stream);
    if (status != Z_STREAM_END || produced != size)
        throw Error("the entry {} does not unpack", printable(name));
    return {data, Bytes(data.get(), size)};
}

} // namespace

ZipReader::ZipReader(Buffer file) : m_file(std::move(file)) {
    const Directory directory = findDirectory(m_file.text());
    ByteReader reader(m_file.text(), directory.offset);
    uint64_t unclaimed = m_file.size();
    auto memoryLeft = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
    for (uint64_t i = 0; i < directory.entries; ++i) {
        if (reader.read<uint32_t>() != zip::kCentralHeader)
            throw Error("the archive's list of entries is damaged");
        Entry entry;
        reader.take(4);
        entry.flags = reader.read<uint16_t>();
        entry.method = reader.read<uint16_t>();
        reader.take(4);
        entry.checksum = reader.read<uint32_t>();
        entry.packedSize = reader.read<uint32_t>();
        entry.size = reader.read<uint32_t>();
        const auto nameSize = reader.read<uint16_t>();
        const auto extraSize = reader.read<uint16_t>();
        const auto commentSize = reader.read<uint16_t>();
        reader.take(8);
        entry.headerOffset = reader.read<uint32_t>();
        const std::string name(reader.take(nameSize));
        widen(reader.take(extraSize), {&entry.size, &entry.packedSize, &entry.headerOffset});
        reader.take(commentSize);

        // Entries that overlap would let a small file unpack without bound.
        if (entry.packedSize > unclaimed)
            throw Error("the archive's entries claim more bytes than it has");
        unclaimed -= entry.packedSize;
        // Stored entries are mapped, but the others have to be unpacked into memory.
        if (entry.method != zip::kStored && entry.size > std::exchange(memoryLeft, memoryLeft - entry.size))
            throw Error("its compressed entries are larger than this machine's memory");
        if (name.ends_with('/'))
            continue;
        if (!m_entries.emplace(name, entry).second)
            throw Error("the archive has two entries named {}", printable(name));
        m_names.push_back(name);
    }
}

Buffer ZipReader::read(std::string_view name, size_t maxSize) const {
    const Entry& entry = entryNamed(name);
    if (std::max(entry.size, entry.packedSize) > maxSize)
        throw Error("the entry {} is larger than the limit of {}", printable(name), formatSize(maxSize));
    const Buffer packed = packedData(name, entry);
    Buffer data = entry.method == zip::kStored ? packed : inflateEntry(name, packed.bytes(), entry.size);
    // torch can be told to skip checksums, and then writes zero.
    if (entry.checksum != 0 &&
        entry.checksum != crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()))
        throw Error("the entry {} does not match its checksum", printable(name));
    return data;
}

Buffer ZipReader::map(std::string_view name) const {
    const Entry& entry = entryNamed(name);
    return entry.method == zip::kStored ? packedData(name, entry) : read(name);
}

const ZipReader::Entry& ZipReader::entryNamed(std::string_view name) const {
    const auto found = m_entries.find(name);
    if (found == m_entries.end())
        throw Error("the archive lacks the entry {}", printable(name));
    return found->second;
}

Buffer ZipReader::packedData(std::string_view name, const Entry& entry) const {
    if ((entry.flags & zip::kEncryptedFlag) != 0)
        throw Error("the entry {} is encrypted", printable(name));
    if (entry.method != zip::kStored && entry.method != zip::kDeflated)
        throw Error("the entry {} is compressed with method {}, not with Deflate", printable(name),
                    entry.method);
    ByteReader header(m_file.text(), entry.headerOffset);
    if (header.read<uint32_t>() != zip::kLocalHeader)
        throw Error("the entry {} is not where the archive says", printable(name));
    header.take(22);
    const size_t nameSize = header.read<uint16_t>();
    const size_t extraSize = header.read<uint16_t>();
    return m_file.slice(entry.headerOffset + zip::kLocalHeaderSize + nameSize + extraSize, entry.packedSize);
}

} // namespace fxsleuth
