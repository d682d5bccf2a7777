#pragma once

#include "core/converter/check.h"

namespace fxsleuth::minifier {

/// What a subgraph must still do.
struct PredicateSettings {
    /// Auto takes whichever way the whole model fails. A Callback is the caller's own predicate.
    enum class Kind { Auto, Convert, Run, Mismatch, Script, Op, Emits, Undelegated, Callback };

    Kind kind = Kind::Auto;
    /// A shell command, with {} for the candidate .pt2. Exit codes follow `git bisect run`.
    std::string script;
    /// What Op looks for in the graph, and Emits in the artifact.
    std::string operatorName;
    /// If set, a regular expression that the message or the log must match, in place of a signature.
    std::string match;
};

/// "auto", "convert", "run", "mismatch", "script", "op", "emits", "undelegated" or "callback".
std::string_view nameOf(PredicateSettings::Kind kind);
/// As --predicate takes it: the kind's name, or "op=NAME".
std::string nameOf(const PredicateSettings& predicate);

/// When to stop and keep the best so far.
struct Budget {
    std::optional<Seconds> time;
    std::optional<int> trials;
};

struct HuntSettings {
    ConverterSettings converter;
    PredicateSettings predicate;
    Tolerance tolerance;
    std::optional<Seconds> timeout; ///< For each step of a trial.
    /// The torch that loads candidates and the repro. By default the converter's, or else the model's.
    std::optional<TorchRelease> release;
    /// How many sets of inputs to try, the model's own included, before calling its numbers right.
    std::optional<int> inputSets;

    /// The nodes to start from, by name; empty means the whole model.
    std::vector<std::string> within;
    /// The nodes that every candidate keeps, by name.
    std::vector<std::string> pinned;

    /// Whether to go on until the rest of the model passes.
    bool findsAll = false;
    /// Whether the same fault in several places is one culprit.
    bool mergesPlaces = true;
    /// Whether to shrink sizes, simplify values and find what the failure depends on.
    bool shrinks = true;
    bool anonymizes = false;
    /// Whether to run each repro.py in a fresh process.
    bool replays = true;

    /// Trials at a time. By default it follows from the cores and the free memory.
    std::optional<int> jobs;
    Budget budget;
    /// The file that keeps the verdicts; empty means none.
    fs::path journal;
    /// Whether to start from the verdicts in that file.
    bool resumes = false;
};

} // namespace fxsleuth::minifier
