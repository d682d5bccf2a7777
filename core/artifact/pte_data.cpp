#include "core/artifact/pte_data.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::artifact {
namespace {

// Both kinds of file have a header of their own after the flatbuffer's first eight bytes.
constexpr size_t kHeaderStart = 8;
constexpr size_t kPteBasePosition = 24;
constexpr size_t kPtdBasePosition = 32;
constexpr int64_t kConstantsKey = -1;

bool hasHeader(const Buffer& file, std::string_view magic) {
    return file.size() > kHeaderStart && file.text().substr(kHeaderStart).starts_with(magic);
}

Buffer from(const Buffer& bytes, uint64_t offset) {
    return bytes.slice(offset, bytes.size() - std::min<uint64_t>(offset, bytes.size()));
}

Segments readWeightFile(const fs::path& path) {
    try {
        const Buffer file = mapFile(path);
        if (identifierOf(file) != "FT01" || !hasHeader(file, "FH01"))
            throw Error("it lacks the header of a .ptd file");
        Budget budget(file.size());
        const Flatbuffer verified = verify(file, SchemaName::Ptd, budget);
        return {file, readInteger(file, kPtdBasePosition, 8), Record::rootOf(verified)};
    } catch (const Error& error) {
        throw Error("in {} beside it, {}", printable(path.filename().string()), error.what());
    }
}

/// A program does not name its weight files. One with the program's own name is likeliest, and comes first.
std::vector<fs::path> weightFilesBeside(const fs::path& program) {
    std::vector<fs::path> paths;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(fs::absolute(program).parent_path(), ignored)) {
        if (entry.path().extension() == ".ptd" && entry.is_regular_file(ignored))
            paths.push_back(entry.path());
    }
    std::ranges::sort(paths, {},
                      [&](const fs::path& path) { return std::pair(path.stem() != program.stem(), path); });
    return paths;
}

} // namespace

Segments::Segments(const Buffer& file, uint64_t base, const Record& root) {
    for (const Record& segment : root.children("segments").all()) {
        const auto size = static_cast<uint64_t>(segment.integer("size"));
        if (size > 0 && base == 0)
            throw Error("it has segments, but no header that says where they start");
        m_segments.push_back(size > 0 ? from(file, base).slice(segment.integer("offset"), size) : Buffer());
    }
    for (const Record& entry : root.children("named_data").all())
        m_named.emplace(entry.text("key"), at(entry.integer("segment")));
}

size_t Segments::checked(int64_t index) const {
    if (std::cmp_greater_equal(index, m_segments.size()))
        throw Error("it refers to segment {}, and has {}", index, m_segments.size());
    return index;
}

const Buffer* Segments::find(const std::string& key) const {
    const auto found = m_named.find(key);
    return found != m_named.end() ? &found->second : nullptr;
}

PteData::PteData(Reading& reading, const Record& program)
    : m_reading(reading), m_program(program),
      m_segments(reading.file,
                 hasHeader(reading.file, "eh00") ? readInteger(reading.file, kPteBasePosition, 8) : 0,
                 program) {}

Buffer PteData::partOf(const Record& divided, int64_t key, int64_t index) {
    if (!m_offsets.contains(key))
        m_offsets[key] = divided.integers("offsets");
    const std::vector<int64_t>& offsets = m_offsets[key];
    if (std::cmp_greater_equal(index, offsets.size()))
        throw Error("it refers to weight {} of a segment that has {}", index, offsets.size());
    return from(m_segments.at(divided.integer("segment")), offsets[index]);
}

Buffer PteData::constant(int64_t index) {
    if (const Records constants = m_program.children("inline_constants"); constants.size() > 0)
        return constants.at(index).bytes("data");
    return partOf(m_program.child("constants"), kConstantsKey, index);
}

Buffer PteData::initialState(int64_t state, int64_t index) {
    return partOf(m_program.children("initial_states").at(state), state, index);
}

Buffer PteData::blob(const Record& reference) const {
    const int64_t index = reference.integer("index");
    return reference.integer("location") == 0 ? m_program.children("inline_blobs").at(index).bytes("data")
                                              : m_segments.at(index);
}

std::optional<Buffer> PteData::named(const std::string& key) {
    if (const Buffer* found = m_segments.find(key))
        return *found;
    if (!m_weightFiles) {
        m_weightFiles.emplace();
        for (fs::path& path : weightFilesBeside(m_reading.path))
            m_weightFiles->push_back({std::move(path)});
    }
    for (WeightFile& file : *m_weightFiles) {
        if (!file.segments)
            file.segments = readWeightFile(file.path);
        if (const Buffer* found = file.segments->find(key)) {
            file.isUsed = true;
            return *found;
        }
    }
    m_missingKeys.push_back(key);
    return std::nullopt;
}

void PteData::report() {
    if (!m_weightFiles)
        return;
    for (const WeightFile& file : *m_weightFiles) {
        if (file.isUsed)
            sectionOf(m_reading.contents, "Weight files").push_back(printable(file.path.filename().string()));
    }
    if (!m_missingKeys.empty()) {
        m_reading.contents.warnings.push_back(
            fmt::format("weights such as {} are in a .ptd file that is not there; put it beside the .pte",
                        quoteLiteral(m_missingKeys.front())));
    }
}

} // namespace fxsleuth::artifact
