#pragma once

#include "core/model/model.h"

namespace fxsleuth::minifier {

/// What was learnt by changing a culprit's sizes, values and operands.
struct Findings {
    /// The nearest program that passes, which is often the workaround.
    struct Variant {
        std::string change;
        Model model;
    };

    std::optional<Variant> passingVariant;
};

/// What --anonymize achieved.
struct Anonymity {
    /// The tensors, by their new names, that fail only with their real values.
    std::vector<std::string> realValuesKept;
};

/// A few plain sentences, for the terminal and the report.
std::vector<std::string> describe(const Findings& findings);
std::vector<std::string> describe(const Anonymity& anonymity);
/// The fields `findings` and `anonymized` of a culprit in result.json.
Json toJson(const Findings& findings);
Json toJson(const Anonymity& anonymity);

} // namespace fxsleuth::minifier
