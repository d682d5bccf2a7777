#pragma once

#include "core/converter/check.h"

namespace fxsleuth::minifier {

/// Where a mismatch comes from.
struct Diagnosis {
    enum class Cause { Unknown, Operator, BuildUp };

    Cause cause = Cause::Unknown;
    /// The nodes to try first: the first real divergence, or for a build-up its contributors, largest first.
    std::vector<std::string> suspects;
    /// How often the converter was called.
    int conversions = 0;
};

/// Measures each node's error in a model whose outputs mismatch. If the converter refuses what that takes,
/// the cause is Unknown. Throws Error or Cancelled.
Diagnosis diagnose(const Model& model, Converter& converter, Reference& reference, const Tolerance& tolerance,
                   const Limits& limits);

/// A few plain sentences, for the terminal and the report.
std::vector<std::string> describe(const Diagnosis& diagnosis);
/// The field `numerics` of a culprit in result.json.
Json toJson(const Diagnosis& diagnosis);

} // namespace fxsleuth::minifier
