#pragma once

#include "core/converter/converter.h"
#include "core/reference/reference.h"
#include "core/tensor/compare.h"

namespace fxsleuth {

struct CheckOptions {
    /// The last step to take: conversion only, then running the artifact, then comparing with the reference.
    Failure::Kind upTo = Failure::Kind::Mismatch;
    /// Its precision is taken from the converter's settings.
    Tolerance tolerance;
    /// If the model passes on its own inputs, how many sets to try in all. Above 1, dynamic sizes are tried
    /// at their bounds too.
    int inputSets = 1;
    /// Its onStage also hears of "run", "reference" and "compare".
    ConvertRequest request;
    /// One that the user has, which is then run in place of a conversion.
    fs::path artifact;
    /// Whether to look for the first rung that breaks, if the artifact fails. That converts once more.
    bool climbs = false;
    std::function<void(const Conversion&)> onConverted;
};

struct Verdict {
    struct Step {
        std::string name;
        std::optional<Failure> failure;
    };

    /// Inputs besides the model's own.
    struct InputSet {
        std::string name;
        /// Empty if the artifact was judged on them.
        std::string whySkipped;
    };

    std::string converter;
    Conversion conversion;
    /// One for each output, if the check got that far.
    std::vector<Comparison> outputs;
    /// The first step that went wrong; empty if the model passes.
    std::optional<Failure> failure;
    /// The model with other inputs, if only those make it fail.
    std::optional<Model> withFailingInputs;
    /// Those that the check got to. With failing inputs, the last are the ones.
    std::vector<InputSet> otherInputs;
    /// A sentence for each reason that excused a difference.
    std::vector<std::string> excuses;
    /// From the reference to the artifact; empty unless the check climbed.
    std::vector<Step> ladder;

    /// One line that names the converter: "builtin: conversion failed in lower: …".
    std::string summary() const;
    /// Null if the ladder is empty.
    const Step* firstBrokenRung() const;
    /// One line that names it; empty likewise.
    std::string blame() const;
};

/// Converts, runs the artifact and compares with the reference. The timeout holds for each step.
/// Throws ReferenceError if LibTorch cannot run the model, Error or Cancelled.
Verdict check(const Model& model, Converter& converter, Reference& reference, const CheckOptions& options,
              const Limits& limits);

} // namespace fxsleuth
