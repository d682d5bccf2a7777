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

/// The converter that `chosen` names, or else the one whose runtime runs that file. Throws Error.
ConverterSettings runtimeFor(const fs::path& artifact, const ConverterSettings& chosen);

} // namespace fxsleuth::app
