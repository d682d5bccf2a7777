#include "app/window/workbench/check_message.h"

#include "core/support/text.h"
#include "viewers/theme.h"

namespace fxsleuth::app {
namespace {

using Tone = Banner::Tone;
using viewers::displayText;

QString titleOf(Failure::Kind kind) {
    switch (kind) {
    case Failure::Kind::Convert: return "Does not convert";
    case Failure::Kind::Run: return "Does not run";
    case Failure::Kind::Mismatch: break;
    }
    return "Outputs differ";
}

std::string describeLadder(const Verdict& verdict) {
    if (verdict.ladder.empty())
        return {};
    std::string text = "Ladder\n";
    for (const Verdict::Step& step : verdict.ladder) {
        text += step.failure ? fmt::format("  broken  {}: {}\n", printable(step.name),
                                           printable(firstLine(step.failure->message)))
                             : fmt::format("  right   {}\n", printable(step.name));
    }
    return text + "\n";
}

} // namespace

Banner::Message describeCheck(const Document& document, const std::string& converterName) {
    if (document.artifact) {
        return {Tone::Notice, displayText(fmt::format("{} artifact", nameOf(document.artifact->format))),
                "To check its outputs, open the .pt2 that it came from and press Compare."};
    }
    const std::string compared = document.comparedArtifact.filename().string();
    const std::string& converter = compared.empty() ? converterName : compared;
    if (!document.problem.isEmpty())
        return {Tone::Warning, "No verdict", displayText(converter + ": ") + document.problem};
    if (!document.verdict) {
        const std::string step = document.step.empty() ? "starting" : document.step;
        return {Tone::Busy, document.conversion ? "Checking" : "Converting",
                displayText(converter + ": " + step)};
    }
    const QString summary =
        displayText((compared.empty() ? "" : compared + " with ") + document.verdict->summary());
    const std::optional<Failure>& failure = document.verdict->failure;
    if (!failure && document.model && !document.model->program().exampleInputs) {
        return {Tone::Warning, "Converts",
                displayText(converter) + ": converted, but not run, as the file has no example inputs; "
                                         "start fxsleuth with --inputs IN.npz to compare outputs"};
    }
    if (!failure)
        return {Tone::Success, "Passes", summary};
    const std::string ladder = describeLadder(*document.verdict);
    const bool hasMore =
        !ladder.empty() || !failure->log.empty() || failure->message.find('\n') != std::string::npos;
    return {Tone::Failure, titleOf(failure->kind),
            ladder.empty() ? summary : summary + "\n" + displayText(document.verdict->blame()),
            hasMore ? QString::fromStdString(ladder + failure->message + "\n\n" + failure->log) : ""};
}

} // namespace fxsleuth::app
