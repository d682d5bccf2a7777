#include "core/process/scratch_space.h"

#include "core/process/janitor.h"
#include "core/support/full_disk.h"
#include "core/support/text.h"

#include <sys/statvfs.h>

namespace fxsleuth {
namespace {

// More than nothing, since a child that could not write usually removes what it had begun.
constexpr size_t kFewestFreeBytes = 16'000'000;
constexpr size_t kFewestFreeFiles = 16;

} // namespace

void requireScratchSpace() {
    const fs::path& root = janitor::scratchRoot();
    struct statvfs disk{};
    if (::statvfs(root.c_str(), &disk) != 0)
        return;
    // A file system without a limit reports a total of zero.
    if (disk.f_blocks != 0 && disk.f_bavail * disk.f_frsize < kFewestFreeBytes)
        throw FullDisk::in(root, fmt::format("less than {} is free", formatSize(kFewestFreeBytes)));
    if (disk.f_files != 0 && disk.f_favail < kFewestFreeFiles)
        throw FullDisk::in(root, "the disk holds as many files as it can");
}

void requireNoComplaintOfSpace(std::string_view child, std::string_view printed) {
    if (const std::string_view complaint = findFullDiskComplaint(printed); !complaint.empty()) {
        throw FullDisk(fmt::format(
            "{} found a disk full ({}); free some space there or in {}, or set TMPDIR to another folder",
            child, printable(trim(complaint)), janitor::scratchRoot().parent_path().string()));
    }
}

} // namespace fxsleuth
