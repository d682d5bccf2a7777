#pragma once

#include "app/window/hunt/hunt_controller.h"
#include "app/window/workbench/banner.h"

/// What the window says about a hunt.
namespace fxsleuth::app {

/// A headline, and lines to go below it.
struct Account {
    QString headline;
    QString body;
};

/// "Fails", "Passes", "Fails otherwise" or "Skipped".
QString verdictOf(minifier::Outcome outcome);
/// The first few of them.
QString listOperators(const minifier::Culprit& culprit);

Account describeTrial(const TrialRecord& trial, size_t number, const HuntController& hunt);
Account describeCulprit(const minifier::Culprit& culprit, size_t number);

/// What the banner is about.
enum class HuntTopic { Nothing, Run, Test, Suspects, Result };

HuntTopic topicOf(const HuntController& hunt);
Banner::Message describeHunt(const HuntController& hunt);

} // namespace fxsleuth::app
