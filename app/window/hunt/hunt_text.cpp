#include "app/window/hunt/hunt_text.h"

#include "core/support/text.h"
#include "viewers/stages/stage_list.h"
#include "viewers/theme.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fxsleuth::app {
namespace {

using minifier::Outcome;
using Phase = HuntController::Phase;
using Tone = Banner::Tone;
using viewers::displayText;

constexpr size_t kNamedOperators = 4;
constexpr size_t kListedNodes = 20;
constexpr size_t kListedPlaces = 50;
constexpr qsizetype kMaxLineLength = 1000;

std::string listSome(const std::vector<std::string>& names, size_t most) {
    const std::string first = fmt::to_string(fmt::join(names | std::views::take(most), ", "));
    return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

/// Line by line, without control characters. A very long line would take long to lay out.
QString displayLines(std::string_view text) {
    QStringList lines;
    for (const std::string_view line : split(trim(text), '\n')) {
        const QString shown = displayText(replaceAll(line, "\t", "    "));
        for (qsizetype start = 0; start == 0 || start < shown.size(); start += kMaxLineLength)
            lines += shown.mid(start, kMaxLineLength);
    }
    return lines.join('\n');
}

Banner::Message describeRun(const HuntController& hunt) {
    if (!hunt.isHunting())
        return {Tone::Busy, hunt.phase() == Phase::Stopping ? "Stopping" : "Testing", "Trying the selection"};
    const QString title = hunt.phase() == Phase::Pausing    ? "Pausing"
                          : hunt.phase() == Phase::Paused   ? "Paused"
                          : hunt.phase() == Phase::Stopping ? "Stopping"
                                                            : "Minifying";
    const Tone tone = hunt.phase() == Phase::Paused ? Tone::Notice : Tone::Busy;
    if (hunt.trialsOfThisRun() == 0 || hunt.trials().back().bestSize == 0)
        return {tone, title, hunt.state().suspects ? "Trying the suspects" : "Trying the whole model"};
    const TrialRecord& last = hunt.trials().back();
    if (last.bestSize == hunt.index().size() && hunt.trialsOfThisRun() == 1)
        return {tone, title, "The whole model fails; looking for where"};
    std::string text = fmt::format("Down to {} of {} after trial {} ({})", last.bestSize,
                                   countOf(hunt.index().size(), "node"), hunt.trials().size(), last.pass);
    if (!hunt.culprits().empty())
        text += fmt::format("; {} so far", countOf(hunt.culprits().size(), "culprit"));
    return {tone, title, displayText(text)};
}

QString describeSuspects(const HuntController& hunt) {
    return displayText(fmt::format("{} of {} left. Minify starts from the suspects.",
                                   hunt.state().suspects->size(), countOf(hunt.index().size(), "node")));
}

Banner::Message describeTest(const HuntController& hunt) {
    const TrialRecord& trial = hunt.trials().back();
    const QString size = displayText(countOf(trial.size, "node"));
    const QString cause = displayText(firstLine(trial.message.empty() ? trial.log : trial.message));
    switch (trial.outcome) {
    case Outcome::SameFailure: return {Tone::Notice, "The selection fails", describeSuspects(hunt)};
    case Outcome::Pass: return {Tone::Success, "The selection passes", size + ", cut out of the model"};
    case Outcome::OtherFailure: return {Tone::Warning, "The selection fails otherwise", size + ": " + cause};
    case Outcome::Invalid: break;
    }
    return {Tone::Warning, "The selection cannot be judged", cause.isEmpty() ? size : size + ": " + cause};
}

Banner::Message describeResult(const minifier::HuntResult& result) {
    const minifier::Culprit& culprit = result.culprits.front();
    const std::string nodes = countOf(result.modelSize, "node");
    std::string text = fmt::format("{} among {}", countOf(result.culprits.size(), "culprit"), nodes);
    if (result.culprits.size() == 1) {
        text = fmt::format("{} of {}", culprit.nodes.size(), nodes);
        if (culprit.ops.size() <= kNamedOperators)
            text += fmt::format(" ({})", fmt::join(culprit.ops, ", "));
    }
    if (!result.settings.pinned.empty())
        text += fmt::format(", with {} pinned,", result.settings.pinned.size());
    text += fmt::format(" after {}, judged by {}", countOf(result.trials, "trial"), result.judge);
    if (culprit.diagnosis && culprit.diagnosis->cause == minifier::Diagnosis::Cause::BuildUp)
        text += "; the error builds up, and no operator is wrong by itself";
    if (result.ranOutOfBudget)
        text += "; the budget ran out";
    if (!result.note.empty())
        text += "; " + result.note;
    for (const std::string& warning : result.warnings)
        text += "; " + warning;
    if (result.culprits.size() == 1 && culprit.findings.passingVariant)
        text += ". The nearest variant that passes: " + culprit.findings.passingVariant->change;
    std::string others;
    for (const auto& [failure, size] : result.otherFailures) {
        others += fmt::format("Also met, in a part of {}: {}: {}\n", countOf(size, "node"), failure.stage,
                              failure.message.empty() ? failure.type : firstLine(failure.message));
    }
    return {Tone::Notice, result.wasCancelled || result.ranOutOfBudget ? "Best so far" : "Minified",
            displayText(text), others.empty() ? "" : displayLines(text + "\n\n" + others)};
}

} // namespace

QString verdictOf(Outcome outcome) {
    switch (outcome) {
    case Outcome::SameFailure: return "Fails";
    case Outcome::Pass: return "Passes";
    case Outcome::OtherFailure: return "Fails otherwise";
    case Outcome::Invalid: break;
    }
    return "Skipped";
}

QString listOperators(const minifier::Culprit& culprit) {
    std::vector<std::string> names;
    names.reserve(culprit.ops.size());
    for (const std::string& op : culprit.ops)
        names.emplace_back(shortOperatorName(op));
    return displayText(listSome(names, kNamedOperators));
}

Account describeTrial(const TrialRecord& trial, size_t number, const HuntController& hunt) {
    std::vector<std::string> parts{trial.message, std::string(trim(trial.log))};
    if (trial.wasLogDropped)
        parts.emplace_back("Its log was dropped, to make room for those of later trials.");
    if (const minifier::NodeSet nodes = trial.nodes(); !nodes.empty())
        parts.push_back("Nodes: " + listSome(hunt.index().namesOf(nodes), kListedNodes));
    std::erase(parts, "");
    const QString where = trial.stage.empty() ? "" : " in " + displayText(trial.stage);
    return {QString("Trial %1: %2%3 · %4 · %5")
                .arg(QString::number(number), verdictOf(trial.outcome).toLower(), where,
                     displayText(countOf(trial.size, "node")), viewers::formatDuration(trial.duration)),
            displayLines(fmt::to_string(fmt::join(parts, "\n\n")))};
}

Account describeCulprit(const minifier::Culprit& culprit, size_t number) {
    // A traceback would push the findings out of view, so it comes last.
    const std::string_view message = trim(culprit.failure.message);
    std::vector<std::string> lines{std::string(firstLine(message))};
    const auto add = [&](const std::vector<std::string>& more) {
        lines.insert(lines.end(), more.begin(), more.end());
    };
    if (culprit.diagnosis)
        add(describe(*culprit.diagnosis));
    if (culprit.modelRecovers) {
        add({fmt::format("With the reference's results in its place, the rest of the model {}.",
                         *culprit.modelRecovers ? "is right" : "still fails")});
    }
    add(describe(culprit.findings));
    if (culprit.anonymity)
        add(describe(*culprit.anonymity));
    if (culprit.replay)
        add({"Replay of repro.py: " + culprit.replay->description});
    add({"", "Nodes"});
    for (size_t node = 0; node < std::min({culprit.nodes.size(), culprit.ops.size(), kListedNodes}); ++node)
        add({fmt::format("  {}: {}", culprit.nodes[node], culprit.ops[node])});
    if (culprit.nodes.size() > kListedNodes)
        add({fmt::format("  and {} more", culprit.nodes.size() - kListedNodes)});
    if (culprit.places.size() > 1) {
        add({"", fmt::format("{} places, of which {} tried", culprit.places.size(), culprit.placesTried)});
        for (const std::vector<std::string>& place : culprit.places | std::views::take(kListedPlaces))
            add({"  " + listSome(place, kListedNodes)});
        if (culprit.places.size() > kListedPlaces)
            add({fmt::format("  and {} more", culprit.places.size() - kListedPlaces)});
    }
    if (message != lines.front())
        add({"", std::string(message)});
    return {displayText(fmt::format("Culprit {}: fails in {}{}", number, culprit.failure.stage,
                                    culprit.isFinished ? "" : " · may not be the smallest")),
            displayLines(fmt::to_string(fmt::join(lines, "\n")))};
}

HuntTopic topicOf(const HuntController& hunt) {
    const HuntState& state = hunt.state();
    if (hunt.phase() != Phase::Idle)
        return HuntTopic::Run;
    if (!state.tested.empty())
        return HuntTopic::Test;
    if (state.result && !state.isNarrowedByHand)
        return HuntTopic::Result;
    return state.suspects ? HuntTopic::Suspects : HuntTopic::Nothing;
}

Banner::Message describeHunt(const HuntController& hunt) {
    switch (topicOf(hunt)) {
    case HuntTopic::Run: return describeRun(hunt);
    case HuntTopic::Test: return describeTest(hunt);
    case HuntTopic::Suspects: return {Tone::Notice, "Narrowed", describeSuspects(hunt)};
    case HuntTopic::Result: return describeResult(*hunt.state().result);
    case HuntTopic::Nothing: break;
    }
    return {};
}

} // namespace fxsleuth::app
