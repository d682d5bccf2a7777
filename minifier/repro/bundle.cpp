#include "minifier/repro/bundle.h"

#include "core/support/text.h"
#include "minifier/repro/repro.h"

#include <fmt/ranges.h>

namespace fxsleuth::minifier {
namespace {

/// For the report and the zip's own records.
constexpr size_t kReserve = 100'000;

} // namespace

Bundle::Bundle(fs::path folder, bool needsProgram, size_t limit) : m_folder(std::move(folder)) {
    size_t total = kReserve;
    // The most dispensable come last.
    for (const std::string_view name : {kScriptFile, kPictureFile, kDataFile, kProgramFile, kPassingFile}) {
        if (!fs::exists(m_folder / name))
            continue;
        const Buffer contents = mapFile(m_folder / name);
        total += m_members.emplace_back(name, contents, Deflated::of(contents.bytes(), limit)).size();
    }

    const auto isDispensable = [&](const Member& member) {
        return member.name == kPassingFile || (member.name == kProgramFile && !needsProgram);
    };
    size_t kept = m_members.size();
    size_t reduced = total;
    std::vector<std::string_view> leftOut;
    for (; reduced > limit && kept > 0 && isDispensable(m_members[kept - 1]); --kept) {
        reduced -= m_members[kept - 1].size();
        leftOut.insert(leftOut.begin(), m_members[kept - 1].name);
    }
    if (reduced > limit) {
        m_remark = fmt::format("{} has {} and GitHub attaches at most {}, so share it by a link", kZipFile,
                               formatSize(total - kReserve), formatSize(limit));
    } else if (!leftOut.empty()) {
        m_members.resize(kept);
        m_remark = fmt::format("to stay under {}, {} leaves out {}, which {} does not need",
                               formatSize(limit), kZipFile, fmt::join(leftOut, " and "), kScriptFile);
    }
}

void Bundle::write() const {
    AtomicFile file(m_folder / kZipFile);
    ZipWriter archive([&](Bytes bytes) { file.write(bytes); });
    archive.add(kReportFile, Deflated::of(mapFile(m_folder / kReportFile).bytes(), SIZE_MAX).value());
    for (const Member& member : m_members) {
        if (member.deflated)
            archive.add(member.name, *member.deflated);
        else
            archive.add(member.name, std::vector{member.contents});
    }
    archive.finish();
    file.commit();
}

} // namespace fxsleuth::minifier
