#include "core/archive/zip_writer.h"

#include "core/archive/byte_reader.h"
#include "core/archive/zip_format.h"

#include <zlib.h>

#include <algorithm>

namespace fxsleuth {
namespace {

constexpr size_t kAlignment = 64;
constexpr uint16_t kPaddingField = 0x4246; // The one that torch pads with.
constexpr uint16_t kZip64Version = 45;
constexpr uint16_t kFirstOfJanuary1980 = 0x21;

uint32_t narrowed(uint64_t value) {
    return std::min<uint64_t>(value, zip::kSeeZip64);
}

/// Holds those of the values that do not fit in 32 bits; empty if all do.
std::string zip64Field(std::initializer_list<uint64_t> values) {
    std::string payload;
    for (const uint64_t value : values) {
        if (value >= zip::kSeeZip64)
            appendField<uint64_t>(payload, value);
    }
    std::string field;
    if (!payload.empty()) {
        appendField<uint16_t>(field, zip::kZip64Field);
        appendField<uint16_t>(field, payload.size());
    }
    return field + payload;
}

} // namespace

struct ZipWriter::Entry {
    uint16_t method;
    uint32_t checksum;
    uint64_t size;
    uint64_t sizeInArchive;

    /// The fields that the local and the central header share.
    void appendDescription(std::string& out, size_t nameSize, size_t extraSize) const {
        appendField<uint16_t>(out, kZip64Version);
        appendField<uint16_t>(out, zip::kUtf8Flag);
        appendField<uint16_t>(out, method);
        appendField<uint16_t>(out, 0);
        appendField<uint16_t>(out, kFirstOfJanuary1980);
        appendField<uint32_t>(out, checksum);
        appendField<uint32_t>(out, narrowed(sizeInArchive));
        appendField<uint32_t>(out, narrowed(size));
        appendField<uint16_t>(out, nameSize);
        appendField<uint16_t>(out, extraSize);
    }
};

std::optional<Deflated> Deflated::of(Bytes contents, size_t maxSize) {
    constexpr size_t kStep = size_t{1} << 20;
    constexpr int kDefaultMemoryLevel = 8;
    z_stream stream{};
    // Weights gain little from a higher level. A negative window size leaves out zlib's own header.
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, kDefaultMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);

    Deflated result{.originalSize = contents.size()};
    std::string piece(kStep, '\0');
    for (int status = Z_OK; status != Z_STREAM_END;) {
        if (stream.avail_in == 0 && !contents.empty()) {
            stream.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(contents.data()));
            stream.avail_in = std::min(contents.size(), kStep);
            result.checksum = crc32_z(result.checksum, stream.next_in, stream.avail_in);
            contents = contents.subspan(stream.avail_in);
        }
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        status = deflate(&stream, contents.empty() ? Z_FINISH : Z_NO_FLUSH);
        result.data.append(piece, 0, piece.size() - stream.avail_out);
        if (result.data.size() > maxSize)
            return std::nullopt;
    }
    return result;
}

void ZipWriter::add(std::string_view name, const Deflated& contents) {
    beginEntry(name, {zip::kDeflated, contents.checksum, contents.originalSize, contents.data.size()});
    emit(bytesOf(contents.data));
}

void ZipWriter::add(std::string_view name, const std::vector<Buffer>& parts) {
    uint64_t size = 0;
    uint32_t checksum = 0;
    for (const Buffer& part : parts) {
        size += part.size();
        if (part.size() > 0) // zlib starts over on a null pointer.
            checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(part.data()), part.size());
    }
    beginEntry(name, {zip::kStored, checksum, size, size});
    for (const Buffer& part : parts)
        emit(part.bytes());
}

void ZipWriter::beginEntry(std::string_view name, const Entry& entry) {
    if (name.size() > UINT16_MAX)
        throw Error("a name of {} bytes is too long for an archive", name.size());
    const std::string centralExtra = zip64Field({entry.size, entry.sizeInArchive, m_size});
    appendField<uint32_t>(m_directory, zip::kCentralHeader);
    appendField<uint16_t>(m_directory, kZip64Version);
    entry.appendDescription(m_directory, name.size(), centralExtra.size());
    m_directory.append(10, '\0'); // Comment size, disk and attributes.
    appendField<uint32_t>(m_directory, narrowed(m_size));
    m_directory.append(name).append(centralExtra);
    ++m_entries;

    std::string extra = zip64Field({entry.size, entry.sizeInArchive});
    const size_t unpadded = m_size + zip::kLocalHeaderSize + name.size() + extra.size() + 4;
    const size_t padding = (kAlignment - unpadded % kAlignment) % kAlignment;
    appendField<uint16_t>(extra, kPaddingField);
    appendField<uint16_t>(extra, padding);
    extra.append(padding, '\0');
    std::string header;
    appendField<uint32_t>(header, zip::kLocalHeader);
    entry.appendDescription(header, name.size(), extra.size());
    emit(bytesOf(header.append(name).append(extra)));
}

void ZipWriter::finish() {
    const uint64_t start = m_size;
    emit(bytesOf(m_directory));
    std::string end;
    if (m_size >= zip::kSeeZip64 || m_entries >= UINT16_MAX) {
        appendField<uint32_t>(end, zip::kEndRecord64);
        appendField<uint64_t>(end, 44); // The size of the rest of this record.
        appendField<uint16_t>(end, kZip64Version);
        appendField<uint16_t>(end, kZip64Version);
        end.append(8, '\0'); // Disk numbers.
        for (const uint64_t field : {m_entries, m_entries, m_directory.size(), start})
            appendField<uint64_t>(end, field);
        appendField<uint32_t>(end, zip::kEndLocator64);
        appendField<uint32_t>(end, 0);
        appendField<uint64_t>(end, m_size);
        appendField<uint32_t>(end, 1); // The number of disks.
    }
    const uint16_t entries = std::min<uint64_t>(m_entries, UINT16_MAX);
    appendField<uint32_t>(end, zip::kEndRecord);
    end.append(4, '\0');
    appendField<uint16_t>(end, entries);
    appendField<uint16_t>(end, entries);
    appendField<uint32_t>(end, narrowed(m_directory.size()));
    appendField<uint32_t>(end, narrowed(start));
    appendField<uint16_t>(end, 0);
    emit(bytesOf(end));
}

void ZipWriter::emit(Bytes bytes) {
    m_sink(bytes);
    m_size += bytes.size();
}

} // namespace fxsleuth
