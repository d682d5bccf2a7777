#pragma once

#include "core/model/model.h"

#include <set>

namespace fxsleuth::minifier {

/// What was learnt by changing a culprit's sizes, values and operands.
struct Findings {
    /// From the change that is likeliest to serve as a workaround to the least.
    enum class Factor { Strides, Constant, DynamicSize, SecondConsumer, Argument, DType, Size, Values };

    /// What one trial showed.
    struct Fact {
        Factor factor = Factor::Values;
        /// Whether the failure went away.
        bool matters = false;
        /// Completes "It passes" or "It still fails". The program's names stand between backticks.
        std::string change;
    };

    /// The nearest program that passes, which is often the workaround.
    struct Variant {
        std::string change;
        Model model;
        Factor factor = Factor::Values;
    };

    struct Resize {
        std::string input;
        Shape from;
        Shape to;
    };

    std::vector<Fact> facts;
    std::optional<Variant> passingVariant;
    std::vector<Resize> resized;
    /// The inputs and weights whose values are no longer the model's.
    std::set<std::string> madeUp;

    void notePass(Factor factor, const std::string& change, const Model& variant);
    void noteFailure(Factor factor, const std::string& change);
};

/// What --anonymize achieved.
struct Anonymity {
    /// The tensors, by their new names, that still hold their real values.
    std::vector<std::string> realValuesKept;
    /// The failure went away without them.
    bool keepsNames = false;
    bool keepsSourceLines = false;
    /// False unless a trial showed the failure in the stripped program.
    bool isRechecked = true;
    /// Their names cannot change.
    std::vector<std::string> customOperators;
};

/// A few plain sentences, for the terminal and the report.
std::vector<std::string> describe(const Findings& findings);
std::vector<std::string> describe(const Anonymity& anonymity);
/// The fields `findings` and `anonymized` of a culprit in result.json.
Json toJson(const Findings& findings);
Json toJson(const Anonymity& anonymity);

/// "`x`, `y` and `z`", or the first few and a count.
std::string listNames(const std::vector<std::string>& names);

} // namespace fxsleuth::minifier
