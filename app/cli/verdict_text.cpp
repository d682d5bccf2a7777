#include "app/cli/verdict_text.h"

#include "app/cli/console.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::cli {
namespace {

constexpr size_t kLogLines = 10;

void printDetails(const Failure& failure) {
    const std::string_view message = trim(failure.message);
    if (const size_t end = message.find('\n'); end != std::string_view::npos)
        printIndented(message.substr(end + 1));
    const std::vector<std::string_view> log = split(trim(failure.log), '\n');
    for (const std::string_view line : std::span(log).last(std::min(log.size(), kLogLines)))
        printIndented(fmt::format("log: {}", line));
}

} // namespace

void printVerdict(const Verdict& verdict) {
    printLine(verdict.summary());
    // The summary of a mismatch has said it all if there is one output.
    if (!verdict.failure || verdict.outputs.size() > 1) {
        for (size_t i = 0; i < verdict.outputs.size(); ++i)
            printIndented(fmt::format("output_{}: {}", i, verdict.outputs[i].description));
    }
    if (verdict.failure)
        printDetails(*verdict.failure);
}

} // namespace fxsleuth::cli
