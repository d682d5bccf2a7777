#include "core/support/full_disk.h"

#include <algorithm>
#include <array>
#include <cerrno>

namespace fxsleuth {
namespace {

constexpr std::array kCodes{ENOSPC, EDQUOT};
constexpr size_t kLongestComplaint = 300;

thread_local size_t fullDiskCount = 0;
thread_local std::string latestMessage;

} // namespace

FullDisk::FullDisk(std::string_view message) : Error("{}", message) {
    ++fullDiskCount;
    latestMessage = what();
}

FullDisk FullDisk::in(const fs::path& folder, std::string_view reason) {
    fs::path shown;
    for (const fs::path& part : fs::absolute(folder).lexically_normal()) {
        if (part.native().starts_with(kScratchPrefix)) {
            return FullDisk(fmt::format("cannot write temporary files to {}: {}; free some space there, or "
                                        "set TMPDIR to another folder",
                                        shown.string(), reason));
        }
        if (part.empty() || part.native() == kStagingName)
            break;
        shown /= part;
    }
    return FullDisk(fmt::format("cannot write to the folder {}: {}; free some space there, or choose another",
                                shown.string(), reason));
}

void throwIfDiskIsFull(int code, const fs::path& folder) {
    if (std::ranges::find(kCodes, code) != kCodes.end())
        throw FullDisk::in(folder, std::generic_category().message(code));
}

void failToWriteTo(const fs::path& folder, std::error_code error) {
    throwIfDiskIsFull(error.value(), folder);
    throw Error("cannot write to the folder {}: {}; choose another", folder.string(), error.message());
}

std::string_view findFullDiskComplaint(std::string_view text) {
    for (const int code : kCodes) {
        const std::string phrase = std::generic_category().message(code);
        if (const size_t start = text.find(phrase); start != std::string_view::npos) {
            const std::string_view upToIt = text.substr(0, start + phrase.size());
            const std::string_view line = upToIt.substr(upToIt.rfind('\n') + 1);
            return line.substr(line.size() - std::min(line.size(), kLongestComplaint));
        }
    }
    return {};
}

FullDiskWatch::FullDiskWatch() : m_countBefore(fullDiskCount) {}

void FullDiskWatch::rethrow() const {
    if (fullDiskCount != m_countBefore)
        throw FullDisk(latestMessage);
}

} // namespace fxsleuth
