#pragma once

#include "minifier/numerics/diagnosis.h"
#include "minifier/repro/replay_result.h"
#include "minifier/settings.h"
#include "minifier/shrink/findings.h"

namespace fxsleuth::minifier {

struct Culprit {
    /// The subgraph as a program, with its example inputs.
    Model model;
    /// The nodes of the user's program, in its order, and their operators; with several methods, one after
    /// another.
    std::vector<std::string> nodes;
    std::vector<std::string> ops;
    Failure failure;

    /// The nodes of each place where the model has this fault, starting with `nodes`.
    std::vector<std::vector<std::string>> places;
    /// How many of them were seen to fail. The others have the same operators, arguments and types.
    size_t placesTried = 1;
    /// Whether the search ran to its end.
    bool isFinished = false;

    /// For a mismatch: each node's error, and whether the model is right once the culprit's results are.
    std::optional<Diagnosis> diagnosis;
    std::optional<bool> modelRecovers;
    Findings findings;
    std::optional<Anonymity> anonymity;
    std::optional<ReplayResult> replay;
};

/// A failure that the search met and did not pursue.
struct OtherFailure {
    Failure failure;
    /// The nodes in the smallest candidate that showed it.
    size_t candidateSize = 0;
};

struct HuntResult {
    HuntSettings settings;
    /// What gave the verdicts: the converter's name, or "script".
    std::string judge;
    std::map<std::string, std::string> versions;
    /// The torch that the repro is written for.
    TorchRelease release;
    /// For each step of a trial: the user's, or the one that followed from the whole model.
    std::optional<Seconds> timeout;
    std::string modelName; ///< The file's name, without its folder.
    size_t modelSize = 0;
    int trials = 0;
    /// Those among them that looked for the nodes. The rest tried the whole model, confirmed or shrank.
    int searchTrials = 0;
    /// Verdicts that an earlier run had left, which are not among the trials.
    int resumedTrials = 0;
    /// If so, the last culprit is the best so far and may not be the smallest.
    bool wasCancelled = false;
    bool ranOutOfBudget = false;
    /// The judge gave two answers for one candidate.
    bool isFlaky = false;
    /// Empty if there is nothing to minify; `note` then says why in one line.
    std::vector<Culprit> culprits;
    std::vector<OtherFailure> otherFailures;
    /// With a culprit, it is empty unless the model could not be cut at all, or an error ended the search.
    std::string note;
    /// What else the user should know, such as that some values were seeded.
    std::vector<std::string> warnings;
};

} // namespace fxsleuth::minifier
