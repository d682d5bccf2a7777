#include "core/converter/log_clues.h"

#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace fxsleuth {
namespace {

constexpr std::string_view kHeading = "Traceback (most recent call last):\n";
constexpr std::string_view kCause =
    "\n\nThe above exception was the direct cause of the following exception:\n\n";
constexpr std::string_view kFrame = "  File \"";
constexpr size_t kMostFrames = 12;

// As glibc, libstdc++, Abseil, LLVM, ExecuTorch and Rust put it.
constexpr std::array<std::string_view, 8> kFatalMarks{
    "Assertion `", "Assertion '",          "  what():",     "Check failed",
    "LLVM ERROR",  "UNREACHABLE executed", "assert failed", "panicked at"};
/// Room for the stack that some print after the reason.
constexpr size_t kLinesAfterReason = 100;

struct Frame {
    std::string_view file;
    std::string_view line;
    std::string_view function;
};

/// From `  File "a/b.py", line 3, in f`.
std::optional<Frame> parseFrame(std::string_view text) {
    constexpr std::string_view kLine = "\", line ";
    constexpr std::string_view kFunction = ", in ";
    const size_t line = text.rfind(kLine);
    const size_t function = text.find(kFunction, line);
    if (!text.starts_with(kFrame) || function == std::string_view::npos || line < kFrame.size())
        return std::nullopt;
    const std::string_view path = text.substr(kFrame.size(), line - kFrame.size());
    return Frame{.file = path.starts_with('<') ? path.substr(0, path.find('>') + 1)
                                               : path.substr(path.rfind('/') + 1),
                 .line = text.substr(line + kLine.size(), function - line - kLine.size()),
                 .function = trim(text.substr(function + kFunction.size()))};
}

/// Takes the frames, outermost first, off the text after a heading.
std::vector<Frame> takeFrames(std::string_view& text) {
    std::vector<Frame> frames;
    while (text.starts_with(' ')) {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (const auto frame = parseFrame(line))
            frames.push_back(*frame);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return frames;
}

} // namespace

std::optional<Traceback> findUncaughtException(std::string_view errors) {
    size_t start = errors.rfind(kHeading);
    if (start == std::string_view::npos)
        return std::nullopt;
    std::string_view text = errors.substr(start + kHeading.size());
    std::vector<Frame> frames = takeFrames(text);
    // One that was caught and logged starts where it was caught.
    if (frames.empty() || (frames[0].function != "<module>" && frames[0].function != "_run_module_as_main"))
        return std::nullopt;
    while (errors.substr(0, start).ends_with(kCause)) {
        errors = errors.substr(0, start - kCause.size());
        start = errors.rfind(kHeading);
        if (start == std::string_view::npos)
            break;
        text = errors.substr(start + kHeading.size());
        std::ranges::copy(takeFrames(text), std::back_inserter(frames));
    }
    // A first line that only introduces the rest does not tell one fault from another.
    const std::string_view first = trim(firstLine(text));
    Traceback traceback{.complaint = first.ends_with(':') ? lastLine(text) : first};
    for (const Frame& frame : frames | std::views::reverse | std::views::take(kMostFrames)) {
        traceback.frames.push_back(fmt::format("{}:{}", frame.file, frame.function));
        if (traceback.frames.size() == 1)
            traceback.frames.back() += fmt::format(":{}", frame.line);
    }
    return traceback;
}

std::string_view findFatalLine(std::string_view log) {
    const std::vector<std::string_view> lines = split(trim(log), '\n');
    for (const std::string_view line : lines | std::views::reverse | std::views::take(kLinesAfterReason)) {
        const auto isInLine = [&](std::string_view mark) {
            return line.find(mark) != std::string_view::npos;
        };
        if (std::ranges::any_of(kFatalMarks, isInLine))
            return trim(line);
    }
    return {};
}

std::string_view lastLine(std::string_view text) {
    text = trim(text);
    return trim(text.substr(text.rfind('\n') + 1));
}

} // namespace fxsleuth
