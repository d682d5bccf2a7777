#pragma once

#include "minifier/hunt.h"

namespace fxsleuth::minifier {

struct Answer {
    /// Empty if the program passes or was skipped.
    std::optional<Failure> failure;
    /// The judge declined to say.
    bool isSkipped = false;
};

/// Tells whether and how a program fails. Each call throws ReferenceError, Error or Cancelled.
class Predicate {
public:
    virtual ~Predicate() = default;

    /// The converter's name, or "script".
    virtual std::string judge() const = 0;
    virtual std::map<std::string, std::string> versions(const Limits& limits) = 0;

    /// The torch that the judge loads programs with, where that is known.
    virtual std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) { return std::nullopt; }

    /// Called first. With no failure of the kind that was asked for, `note` says what happened instead.
    virtual std::optional<Failure> testModel(const Model& model, const Limits& limits, std::string& note) = 0;
    virtual Answer testCandidate(const Model& candidate, const Limits& limits) = 0;
};

/// The converter and the reference must outlive it.
std::unique_ptr<Predicate> makeConverterPredicate(Converter& converter, Reference& reference,
                                                  const HuntSettings& settings);

/// Throws Error if the command has no place for the candidate.
std::unique_ptr<Predicate> makeScriptPredicate(const std::string& script, TorchRelease release);

/// The shell command that runs a script on a file.
std::string scriptCommand(std::string_view script, const fs::path& file);

} // namespace fxsleuth::minifier
