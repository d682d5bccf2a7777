#pragma once

#include "minifier/predicates/predicate.h"
#include "minifier/result.h"
#include "minifier/trial.h"

namespace fxsleuth::minifier {

/// Reported after each trial.
struct Progress {
    int trial = 0; ///< From 1, which is the whole model, or the nodes that the hunt is within.
    std::string pass;
    size_t candidateSize = 0;
    Outcome outcome = Outcome::Pass;
    /// The smallest failing set of nodes so far.
    std::vector<std::string> best;
    size_t modelSize = 0;
    /// The nodes of the user's program that the candidate was cut from.
    std::vector<std::string> candidate;
    /// Set for either kind of failure.
    std::optional<Failure> failure;
    /// What the judge printed, whatever the outcome.
    std::string log;
    Seconds duration{};
};

/// Each is called on the hunt's own thread, and may be left empty.
struct HuntObserver {
    std::function<void(const Progress&)> onTrial;
    /// Hears of each culprit once it is finished. It may gain places afterwards.
    std::function<void(const Culprit&)> onCulprit;
    /// Called before each trial, and may block to pause the hunt. The wait counts against no budget. It must
    /// return once a stop is requested.
    std::function<void()> beforeTrial;
};

/// Finds the smallest subgraph that fails as the model does. It blocks. A stop request returns the best
/// result so far. Throws Error.
HuntResult hunt(const Model& model, const HuntSettings& settings, const HuntObserver& observer,
                const std::stop_token& stop);

/// The same with predicates of the caller's, one for each job, in place of those that the settings name.
HuntResult hunt(const Model& model, const HuntSettings& settings, const PredicateFactory& makePredicate,
                const HuntObserver& observer, const std::stop_token& stop);

} // namespace fxsleuth::minifier
