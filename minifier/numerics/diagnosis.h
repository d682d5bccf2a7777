#pragma once

#include "core/converter/check.h"
#include "core/tensor/error_statistics.h"

namespace fxsleuth::minifier {

/// How far one result of a node is off in the converted model.
struct NodeError {
    std::string node;
    std::string op;
    std::string value;
    /// The nodes before it that were not observed, and whose error counts as its own; nearest first.
    std::vector<std::string> covers;
    /// Against the reference's run of the whole model. Empty if the shapes differ.
    std::optional<ErrorStatistics> inherited;
    /// Against the reference's operator on the converter's own operands. Empty if that cannot run either.
    std::optional<ErrorStatistics> own;
    /// The verdict on its own error, or for want of that on the inherited one.
    Comparison comparison;
    /// Its part, from 0 to 1, of the sum of all nodes' own noise, each relative to its signal.
    double share = 0;
};

/// Where a mismatch comes from.
struct Diagnosis {
    enum class Cause { Unknown, Operator, BuildUp };

    Cause cause = Cause::Unknown;
    /// The nodes to try first: the first real divergence, or for a build-up its contributors, largest first.
    std::vector<std::string> suspects;
    /// How often the converter was called.
    int conversions = 0;

    /// In the program's order. Empty if the converter refused every set of extra outputs.
    std::vector<NodeError> nodes;
    /// Whether the outputs were wrong in the conversion that was observed.
    bool outputsDiffer = false;
    /// What limited the measurement, as sentences.
    std::vector<std::string> notes;
};

/// Measures each node's error in a model whose outputs mismatch. If the converter refuses what that takes,
/// the cause is Unknown. Throws Error or Cancelled.
Diagnosis diagnose(const Model& model, Converter& converter, Reference& reference, const Tolerance& tolerance,
                   const Limits& limits);

/// The same for a model whose outputs match, which spares the search for a fault that taps hide.
Diagnosis measureNodes(const Model& model, Converter& converter, Reference& reference,
                       const Tolerance& tolerance, const Limits& limits);

/// A few plain sentences, for the terminal and the report.
std::vector<std::string> describe(const Diagnosis& diagnosis);
/// A heading, and a row for each of its nodes.
std::vector<std::string> tabulate(const Diagnosis& diagnosis);
/// The field `numerics` of a culprit in result.json.
Json toJson(const Diagnosis& diagnosis);

} // namespace fxsleuth::minifier
