#include "app/cli/console.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <cstdio>
#include <unistd.h>
#include <utility>

namespace fxsleuth::cli {
namespace {

bool isStatusShown = false;

void put(std::FILE* stream, std::string_view text) {
    if (std::exchange(isStatusShown, false))
        std::fputs("\r\033[K", stderr);
    std::fwrite(text.data(), 1, text.size(), stream);
}

} // namespace

void printLine(std::string_view line) {
    put(stdout, printable(line) + '\n');
}

void printIndented(std::string_view text) {
    for (const std::string_view line : split(text, '\n'))
        printLine(fmt::format("  {}", line));
}

void printVerbatim(std::string_view text) {
    put(stdout, text);
}

void finishOutput() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw Error("cannot write to standard output; check where it is redirected");
}

void printNote(std::string_view line) {
    put(stderr, printable(line) + '\n');
}

void printWarnings(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings)
        printNote("warning: " + warning);
}

void showStatus(std::string_view status) {
    if (::isatty(STDERR_FILENO) == 0)
        return;
    put(stderr, printable(status) + "...");
    isStatusShown = true;
}

} // namespace fxsleuth::cli
