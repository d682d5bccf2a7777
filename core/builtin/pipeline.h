#pragma once

#include "core/converter/converter.h"

/// The built-in converter. It links LibTorch, so it runs only in fxsleuth-worker.
namespace fxsleuth::builtin {

struct PipelineObserver {
    std::function<void(const std::string& stage)> onStageStarted;
    /// The stage's graph has all of its weights, and every node its origins. Unset, nothing is copied.
    std::function<void(const Stage& stage)> onStageFinished;
    std::function<void(const std::string& warning)> onWarning;
};

/// Converts the program, for the sizes of its example inputs, and writes the artifact whole or not at all.
/// Returns why the program cannot be converted, if it cannot. Throws Error only for bad input or output.
std::optional<Failure> convert(const Program& program, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer);

} // namespace fxsleuth::builtin
