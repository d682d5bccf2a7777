#pragma once

#include "core/support/error.h"
#include "core/support/files.h"

namespace fxsleuth {

/// How our own folders are named. They are gone by the time that a message is read, so it names the one
/// above.
inline constexpr std::string_view kScratchPrefix = "fxsleuth-tmp-";
inline constexpr std::string_view kStagingName = ".fxsleuth-staging";

/// No space is left, or a quota is used up. That says nothing about a model, so it must never become a
/// verdict.
class FullDisk : public Error {
public:
    /// This thread's FullDiskWatch objects notice it.
    explicit FullDisk(std::string_view message);

    /// Names the folder and the next step.
    static FullDisk in(const fs::path& folder, std::string_view reason);
};

/// Throws FullDisk if that is what the value of errno means.
void throwIfDiskIsFull(int code, const fs::path& folder);

/// Throws FullDisk, or else a plain Error, for a folder that could not be changed.
[[noreturn]] void failToWriteTo(const fs::path& folder, std::error_code error);

/// The line in which a program complains of a full disk, up to the end of that complaint. Empty if none does.
std::string_view findFullDiskComplaint(std::string_view text);

/// Much code takes an Error for an answer, such as that a pass or a tap does not work. This tells whether a
/// full disk was among those, on the thread that made it.
class FullDiskWatch {
public:
    FullDiskWatch();

    /// Throws the latest FullDisk again, if there has been one since construction.
    void rethrow() const;

private:
    size_t m_countBefore;
};

/// Returns what `work` does, unless it met a full disk: that is thrown, whatever `work` made of it.
template <typename Work>
auto unlessDiskFills(const Work& work) {
    const FullDiskWatch watch;
    try {
        auto result = work();
        watch.rethrow();
        return result;
    } catch (const Error&) {
        watch.rethrow();
        throw;
    }
}

} // namespace fxsleuth
