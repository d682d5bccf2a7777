#include "app/cli/verdict_text.h"

#include "app/cli/console.h"
#include "core/converter/registry.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::cli {
namespace {

constexpr size_t kLogLines = 10;

void printDetails(const Failure& failure) {
    const std::string_view message = trim(failure.message);
    if (const size_t end = message.find('\n'); end != std::string_view::npos)
        printIndented(message.substr(end + 1));
    const std::vector<std::string_view> log = split(trim(failure.log), '\n');
    const auto tail = std::span(log).last(std::min(log.size(), kLogLines));
    // A traceback ends with the message.
    const auto isNew = [&](std::string_view line) { return message.find(line) == std::string_view::npos; };
    if (std::ranges::any_of(tail, isNew)) {
        for (const std::string_view line : tail)
            printIndented(fmt::format("log: {}", line));
    }
    if (!failure.nodes.empty() && isNew(fmt::format("node {} ", failure.nodes.front())))
        printIndented(
            fmt::format("blamed in your model: {} ({})", fmt::join(failure.nodes, ", "), failure.op));
}

void printOtherInputs(const Verdict& verdict) {
    std::vector<std::string> passed;
    for (const Verdict::InputSet& set : verdict.otherInputs) {
        if (set.whySkipped.empty())
            passed.push_back(set.name);
        else
            printIndented(fmt::format("skipped {}: {}", set.name, set.whySkipped));
    }
    if (!verdict.failure && !passed.empty())
        printIndented(fmt::format("also passed on {}", fmt::join(passed, ", ")));
}

} // namespace

void printVerdict(const Verdict& verdict) {
    printLine(verdict.summary());
    // The summary of a mismatch has said it all if there is one output.
    if (!verdict.failure || verdict.outputs.size() > 1) {
        for (size_t i = 0; i < verdict.outputs.size(); ++i)
            printIndented(fmt::format("output_{}: {}", i, verdict.outputs[i].description));
    }
    for (const std::string& sentence : verdict.excuses)
        printIndented(fmt::format("excused: {}", sentence));
    printOtherInputs(verdict);
    if (verdict.failure)
        printDetails(*verdict.failure);
    if (!verdict.ladder.empty())
        printIndented(verdict.blame());
}

void printDiagnosis(const minifier::Diagnosis& diagnosis) {
    for (const std::vector<std::string>& lines :
         {minifier::tabulate(diagnosis), minifier::describe(diagnosis)}) {
        if (!lines.empty())
            printLine("");
        std::ranges::for_each(lines, printLine);
    }
}

void printRow(const TableRow& row) {
    const Verdict& verdict = row.verdict;
    std::string_view result = verdict.failure ? nameOf(verdict.failure->kind) : "passed";
    std::string detail = verdict.summary().substr(verdict.converter.size() + 2);
    if (!row.error.empty()) {
        result = "error";
        detail = row.error;
    } else if (const Verdict::Step* rung = verdict.firstBrokenRung()) {
        detail += fmt::format(" (first at: {})", rung->name);
    } else if (!verdict.failure && !verdict.excuses.empty()) {
        detail = fmt::format("excused: {}", verdict.excuses.front());
    } else if (!verdict.failure && !verdict.outputs.empty()) {
        detail = std::ranges::max(verdict.outputs, {}, &Comparison::largestError).description;
    }
    printLine(fmt::format("{:<19} {:<9} {}", verdict.converter, result, detail));
    finishOutput(); // The next row may take minutes.
}

std::vector<std::string> otherConverters(const Options& options) {
    std::vector<std::string> names = installedConverterNames();
    if (options.settings.converter.name != names.front())
        return {};
    names.erase(names.begin());
    return names;
}

void printOtherConverters(const Options& options) {
    if (options.settings.converter.name != ConverterSettings().name)
        return;
    const std::vector<std::string> others = otherConverters(options);
    if (others.empty()) {
        printLine(
            "Another converter may still fail; `fxsleuth converters` lists them, and --python uses yours.");
        return;
    }
    const OpenOptions& open = options.open;
    std::vector<std::string> words = open.operators.toArguments();
    words.insert(words.begin(), options.file.string());
    if (!open.method.empty())
        words.insert(words.end(), {"--method", open.method});
    if (!open.inputsFile.empty())
        words.insert(words.end(), {"--inputs", open.inputsFile.string()});
    std::ranges::transform(words, words.begin(), quoteForShell);
    printLine(fmt::format("Also installed: {}. Try them with: fxsleuth check {} -c all",
                          fmt::join(others, ", "), fmt::join(words, " ")));
}

} // namespace fxsleuth::cli
