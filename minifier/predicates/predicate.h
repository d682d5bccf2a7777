#pragma once

#include "minifier/settings.h"

namespace fxsleuth::minifier {

struct Question {
    /// The last step that matters. A predicate that was asked for an earlier one stops there.
    Failure::Kind upTo = Failure::Kind::Mismatch;
    /// The user's own file, and not a candidate that we wrote.
    bool isWholeModel = false;
    /// Nothing has shown yet that the judge works at all.
    bool isFirst = false;
};

struct Answer {
    /// Empty if the program passes or was skipped. A property that holds, such as "emits a transpose", is a
    /// failure of the kind Convert.
    std::optional<Failure> failure;
    /// The judge declined to say.
    bool isSkipped = false;
    /// False for a failure that is not what was asked for, such as a failed conversion under `mismatch`.
    bool isWanted = true;
    /// The whole model with other inputs, if only those make it fail.
    std::optional<Model> withFailingInputs;
    /// What the judge printed, if there is no failure to hold that.
    std::string log;
    /// A predicate leaves it to its caller.
    Seconds duration{};

    const std::string& printed() const { return failure ? failure->log : log; }
};

/// Tells whether and how a program fails. Each call throws ReferenceError, Error or Cancelled. For one thread
/// at a time.
class Predicate {
public:
    virtual ~Predicate() = default;

    /// The converter's name, "script", "graph" or "callback".
    virtual std::string judge() const = 0;
    /// Returns once the judge is ready.
    virtual std::map<std::string, std::string> versions(const Limits& /*limits*/) { return {}; }
    /// The torch that the judge loads programs with, where that is known.
    virtual std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) { return std::nullopt; }
    /// Null unless one gives the verdicts.
    virtual Converter* converter() { return nullptr; }

    virtual Answer test(const Model& model, const Question& question, const Limits& limits) = 0;
    /// Why there is nothing to minify, if the whole model gave this answer, which has no wanted failure.
    virtual std::string explainAbsence(const Answer& answer) const = 0;
};

using PredicateFactory = std::function<std::unique_ptr<Predicate>()>;

/// The torch that the settings name, or else the one that saved the model.
TorchRelease releaseFor(const Model& model, const HuntSettings& settings);

/// The one that the settings name. It starts no process. `release` is the torch that a script loads with.
/// Throws Error for bad settings.
std::unique_ptr<Predicate> makePredicate(const HuntSettings& settings, TorchRelease release);

/// For Auto, Convert, Run and Mismatch.
std::unique_ptr<Predicate> makeConverterPredicate(std::unique_ptr<Converter> converter,
                                                  const HuntSettings& settings);

/// Throws Error if the command has no place for the candidate.
std::unique_ptr<Predicate> makeScriptPredicate(const std::string& script, TorchRelease release);

/// Holds if the graph, or a body in it, has the operator.
std::unique_ptr<Predicate> makeOpPredicate(const std::string& name, TorchRelease release);

/// Holds if the artifact has the operator.
std::unique_ptr<Predicate> makeEmitsPredicate(std::unique_ptr<Converter> converter, const std::string& name);

/// Holds if the artifact has a kernel outside its delegates. Throws Error for a converter that has none.
std::unique_ptr<Predicate> makeUndelegatedPredicate(std::unique_ptr<Converter> converter);

/// Wants only those failures of `inner` whose message or log matches. Throws Error for a bad pattern.
std::unique_ptr<Predicate> makeMatchPredicate(std::unique_ptr<Predicate> inner, const std::string& pattern);

/// The shell command that runs a script on a file.
std::string scriptCommand(std::string_view script, const fs::path& file);

} // namespace fxsleuth::minifier
