#include "minifier/repro/replay_verdict.h"

#include "core/support/text.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

namespace fxsleuth::minifier {
namespace {

using Status = ReplayResult::Status;
using Words = std::set<std::string, std::less<>>;

constexpr size_t kMaxDescriptionLength = 200;
/// The rest may be names that a second export chose differently.
constexpr double kShareOfWords = 0.8;
/// From torch.testing.assert_close, and from zip if the outputs differ in number.
constexpr std::array kWrongValueMarks{"Tensor-likes are not ", "Scalars are not "};
constexpr std::array kWrongShapeMarks{"attribute 'shape' do not match", "ValueError: zip() argument"};
/// From faulthandler and from subprocess.
constexpr std::array kHangMarks{"Timeout (", "TimeoutExpired"};
constexpr std::array kSetUpMarks{"ModuleNotFoundError", "ImportError", "cannot find fxsleuth"};

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool containsAny(std::string_view text, const auto& parts) {
    return std::ranges::any_of(parts, [&](const char* part) { return contains(text, part); });
}

/// Without numbers and paths. A word may have dots in it, as an operator's name does.
Words wordsOf(std::string_view text) {
    const auto isInWord = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/';
    };
    Words words;
    for (auto start = std::ranges::find_if(text, isInWord); start != text.end();) {
        const auto end = std::find_if_not(start, text.end(), isInWord);
        std::string_view word(start, end);
        word = word.substr(0, word.find_last_not_of("._0123456789") + 1);
        if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 && !contains(word, "/"))
            words.emplace(word);
        start = std::find_if(end, text.end(), isInWord);
    }
    return words;
}

/// A driver adds to a message what the converter only logged, or a closing remark in brackets, so the two
/// texts are not equal.
bool repeatsMessage(const Culprit& culprit, std::string_view output) {
    std::string_view line = trim(firstLine(culprit.failure.message));
    if (line.ends_with(')'))
        line = line.substr(0, line.rfind(" ("));
    Words wanted = wordsOf(line);
    for (const Input& input : culprit.model.graph().inputs) {
        for (const std::string& name : wordsOf(input.name))
            wanted.erase(name);
    }
    const Words printed = wordsOf(output);
    size_t found = 0;
    for (const std::string& word : wanted) {
        const bool isOperator = std::ranges::count(word, '.') >= 2;
        if (isOperator && !contains(output, word))
            return false;
        found += isOperator || printed.contains(word) ? 1 : 0;
    }
    return static_cast<double>(found) >= kShareOfWords * static_cast<double>(wanted.size());
}

/// A shell and sys.exit each have their own way to pass on a signal.
bool endedAs(const Exit& exit, const std::string& type) {
    const auto isSignal = [&](int number) {
        return number > 0 && Exit{Exit::Cause::Signalled, number}.name() == type;
    };
    return exit.name() == type ||
           (exit.cause == Exit::Cause::Exited && (isSignal(exit.code - 128) || isSignal(256 - exit.code)));
}

bool showsFailure(const Culprit& culprit, ScriptForm form, const Exit& exit, std::string_view output) {
    const Failure& failure = culprit.failure;
    const bool wasCaughtByFxsleuth = form == ScriptForm::Command && failure.stage != "script";
    if (failure.type == "timeout" && (exit.cause == Exit::Cause::TimedOut || containsAny(output, kHangMarks)))
        return true;
    if (exit.cause == Exit::Cause::TimedOut)
        return false;
    if (wasCaughtByFxsleuth)
        return exit.code == 1 && repeatsMessage(culprit, output);
    if (failure.type.starts_with("SIG"))
        return endedAs(exit, failure.type);
    if (failure.type.starts_with("exit ")) {
        const bool isSilent = form != ScriptForm::Command || failure.message.starts_with("the script ");
        return endedAs(exit, failure.type) && (isSilent || repeatsMessage(culprit, output));
    }
    if (failure.kind == Failure::Kind::Mismatch)
        return containsAny(output,
                           failure.type == nameOf(Difference::Shape) ? kWrongShapeMarks : kWrongValueMarks);
    // The type of a runtime's error may be our driver's, and a property of the artifact is no exception.
    const bool isRaisedAsTyped = failure.kind == Failure::Kind::Convert && failure.stage != "artifact";
    return (!isRaisedAsTyped || contains(output, failure.type)) && repeatsMessage(culprit, output);
}

/// The line with the last exception, or else the last line.
std::string_view complaintIn(std::string_view output) {
    const size_t traceback = output.rfind("Traceback (most recent call last):\n");
    const std::vector<std::string_view> lines =
        split(trim(output.substr(traceback == std::string_view::npos ? 0 : traceback)), '\n');
    if (traceback != std::string_view::npos) {
        for (const std::string_view line : lines | std::views::drop(1)) {
            if (!line.empty() && !line.starts_with(' '))
                return line;
        }
    }
    return lines.empty() ? std::string_view() : trim(lines.back());
}

} // namespace

std::string_view nameOf(Status status) {
    switch (status) {
    case Status::Reproduced: return "reproduced";
    case Status::Passed: return "passed";
    case Status::FailedOtherwise: return "failed otherwise";
    case Status::CouldNotRun: return "could not run";
    }
    return {};
}

ReplayResult interpretReplay(const Culprit& culprit, ScriptForm form, const Exit& exit, std::string output) {
    ReplayResult result{.output = std::move(output), .form = form};
    const std::string_view complaint = complaintIn(result.output);
    const std::string ending = fmt::format("it {}{}{}", exit.describe(), complaint.empty() ? "" : ": ",
                                           printable(complaint.substr(0, kMaxDescriptionLength)));
    if (exit.isSuccess()) {
        result.status = Status::Passed;
        result.description =
            "repro.py passes in a fresh process, so the failure may depend on something else";
    } else if (showsFailure(culprit, form, exit, result.output)) {
        result.status = Status::Reproduced;
        result.description = "repro.py shows this failure in a fresh process";
    } else if (containsAny(complaint, kSetUpMarks)) {
        result.status = Status::CouldNotRun;
        result.description = "repro.py could not run in a fresh process; " + ending;
    } else {
        result.status = Status::FailedOtherwise;
        result.description = "repro.py fails in another way in a fresh process; " + ending;
    }
    return result;
}

} // namespace fxsleuth::minifier
