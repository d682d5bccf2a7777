#pragma once

#include "app/window/workbench/document.h"
#include "minifier/settings.h"
#include "viewers/background_job.h"

namespace fxsleuth::app {

/// What a check has just added to its document. A problem counts as the verdict.
enum class CheckNews { Step, Stages, Verdict };

/// Converts, runs and compares the document's model in `job`, and fills the document in on the GUI thread as
/// that goes. A copy of a document can be checked with other settings beside the first.
void startCheck(viewers::BackgroundJob& job, const std::shared_ptr<Document>& document,
                const minifier::HuntSettings& settings, const std::function<void(CheckNews)>& onNews);

/// The arguments of the command that does the same.
std::vector<std::string> checkCommandFor(const Document& document, minifier::HuntSettings settings);

} // namespace fxsleuth::app
