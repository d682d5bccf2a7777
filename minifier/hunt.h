#pragma once

#include "core/converter/check.h"

namespace fxsleuth::minifier {

/// What a subgraph must still do.
struct PredicateSettings {
    /// Auto takes whichever way the whole model fails.
    enum class Kind { Auto, Convert, Run, Mismatch, Script };

    Kind kind = Kind::Auto;
    /// A shell command, with {} for the candidate .pt2. Exit codes follow `git bisect run`.
    std::string script;
};

/// "auto", "convert", "run", "mismatch" or "script".
std::string_view nameOf(PredicateSettings::Kind kind);

struct HuntSettings {
    ConverterSettings converter;
    PredicateSettings predicate;
    Tolerance tolerance;
    std::optional<Seconds> timeout; ///< For each step of a trial.
    /// The torch that loads candidates and the repro. By default the converter's, or else the model's.
    std::optional<TorchRelease> release;
};

enum class Outcome { SameFailure, Pass, OtherFailure, Invalid };

std::string_view nameOf(Outcome outcome);

/// Reported after each trial.
struct Progress {
    int trial = 0; ///< From 1, which is the whole model.
    std::string pass;
    size_t candidateSize = 0;
    Outcome outcome = Outcome::Pass;
    /// The smallest failing set of nodes so far.
    std::vector<std::string> best;
    size_t modelSize = 0;
};

struct Culprit {
    /// The subgraph as a program, with the recorded values as its example inputs.
    Model model;
    /// The nodes of the user's program, in its order, and their operators; with several methods, one after
    /// another.
    std::vector<std::string> nodes;
    std::vector<std::string> ops;
    Failure failure;
};

struct HuntResult {
    HuntSettings settings;
    /// What gave the verdicts: the converter's name, or "script".
    std::string judge;
    std::map<std::string, std::string> versions;
    /// The torch that the repro is written for.
    TorchRelease release;
    std::string modelName; ///< The file's name, without its folder.
    size_t modelSize = 0;
    int trials = 0;
    /// If so, the culprit is the best so far and may not be the smallest.
    bool wasCancelled = false;
    /// Empty if there is nothing to minify; `note` then says why in one line.
    std::vector<Culprit> culprits;
    /// With a culprit, it is empty unless the model could not be cut at all, or an error ended the search.
    std::string note;
};

/// Finds the smallest subgraph that fails as the model does. It blocks, and calls `onProgress` on this
/// thread. A stop request returns the best result so far. Throws Error.
HuntResult hunt(const Model& model, const HuntSettings& settings,
                const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop);

/// The same with a converter of the caller's, in place of the one that the settings name.
HuntResult hunt(const Model& model, const HuntSettings& settings, Converter& converter,
                const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop);

} // namespace fxsleuth::minifier
