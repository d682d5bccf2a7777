#pragma once

#include "minifier/predicates/predicate.h"

namespace fxsleuth::minifier {

/// Converts a program, and looks for a property of the artifact. A failed conversion is not wanted.
class ArtifactPredicate : public Predicate {
public:
    explicit ArtifactPredicate(std::unique_ptr<Converter> converter) : m_converter(std::move(converter)) {}

    std::string judge() const final { return m_converter->settings().name; }
    std::map<std::string, std::string> versions(const Limits& limits) final;
    std::optional<TorchRelease> torchRelease(const Limits& limits) final;
    Converter* converter() final { return m_converter.get(); }

    Answer test(const Model& model, const Question& question, const Limits& limits) final;
    std::string explainAbsence(const Answer& answer) const final;

protected:
    /// The property as a failure, if the artifact of this conversion has it. Throws Error.
    virtual std::optional<Failure> examine(const Conversion& conversion) = 0;
    /// Completes "the artifact …", for the last one examined.
    virtual std::string describeAbsence() const = 0;

    /// The user's nodes behind the first operator of that name; empty if the stages do not say.
    static std::vector<std::string> originsOf(std::string_view op, const Conversion& conversion);

private:
    std::unique_ptr<Converter> m_converter;
};

} // namespace fxsleuth::minifier
