#pragma once

#include "core/converter/converter.h"

/// The built-in converter. It links LibTorch, so it runs only in fxsleuth-worker.
namespace fxsleuth::builtin {

struct PipelineObserver {
    std::function<void(const std::string& stage)> onStageStarted;
    /// The stage's graph has all of its weights, and every node its origins. Unset, nothing is copied.
    std::function<void(const Stage& stage)> onStageFinished;
    std::function<void(const std::string& warning)> onWarning;
    /// The conversion starts again, with fixed sizes: the stages and the warnings so far are void.
    std::function<void()> onRestart;
};

/// Converts the program and writes the artifact whole or not at all. Returns why the program cannot be
/// converted, if it cannot. Throws Error only for bad input or output. If the last pass comes before `lower`,
/// the artifact is that stage as text.
std::optional<Failure> convert(const Program& program, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer);

/// Likewise, with a signature for each program. The stages show the first.
std::optional<Failure> convert(const std::vector<const Program*>& programs, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer,
                               AtomicFile::Durability durability = AtomicFile::Durability::Scratch);

} // namespace fxsleuth::builtin
