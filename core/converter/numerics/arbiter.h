#pragma once

#include "core/converter/numerics/retrace.h"

namespace fxsleuth::numerics {

/// The user's tolerance, with the precision that the converter's settings allow.
Tolerance toleranceFor(const ConverterSettings& settings, Tolerance given);

struct Judgement {
    /// One for each output.
    std::vector<Comparison> outputs;
    /// A sentence for each reason that excused a difference.
    std::vector<std::string> excuses;
};

/// Decides which differences in a model's outputs are the converter's fault. It runs nothing while they are
/// within the tolerance. Its arguments must outlive it.
class Arbiter {
public:
    /// With a converter, it may convert the model once more, to see how ties were broken.
    Arbiter(const Model& model, Converter* converter, Reference& reference, const Tolerance& tolerance,
            const Limits& limits);

    /// `trial` is the model, with the inputs that gave these outputs. Both have a tensor for each output.
    Judgement judge(const Model& trial, const std::vector<Tensor>& expected,
                    const std::vector<Tensor>& actual);

private:
    /// One set of inputs, and what the two sides made of it.
    struct Case {
        const Model& trial;
        const std::vector<Tensor>& expected;
        const std::vector<Tensor>& actual;
        Judgement judgement;
    };
    /// What the taps at the model's decisions showed.
    enum class Finding { Incomplete, NoFault, Fault };

    void weighDecisions(Case& open);
    Finding followDecisions(Case& open, const Recording& recording);
    /// The taps, what they read, and whether they are all that is needed.
    std::tuple<std::vector<Tap>, Readings, bool> readDecisions(const Case& open, const Recording& recording);
    void excuseByRetrace(Case& open, const Retrace& retraced, const Recording& recording,
                         const std::vector<Tensor>& tapped) const;
    void excuseRandomOutputs(Judgement& judgement) const;
    void excuseUninitialised(Judgement& judgement) const;
    void excuseQuantisationNoise(Case& open, const Recording& recording) const;
    void excusePrecision(Case& open) const;
    void excuseRounding(Case& open) const;
    /// Whether the output differs, and in a way that says something about the converter's arithmetic.
    bool isMeasurable(const Judgement& judgement, size_t output) const;

    const Model& m_model;
    Converter* m_converter;
    Reference& m_reference;
    Tolerance m_tolerance;
    const Limits& m_limits;
    GraphIndex m_index;
    std::vector<std::string> m_outputs;
    std::unordered_map<std::string, const Node*> m_randomValues;
    /// The conversion that shows the decisions, which serves every set of inputs, and its taps.
    std::optional<TappedArtifact> m_tapped;
    std::vector<Tap> m_taps;
};

} // namespace fxsleuth::numerics
