#pragma once

#include "minifier/predicates/predicate.h"

namespace fxsleuth::minifier {

/// The base of a predicate that changes another one's answers.
class ForwardingPredicate : public Predicate {
public:
    explicit ForwardingPredicate(std::unique_ptr<Predicate> inner) : m_inner(std::move(inner)) {}

    std::string judge() const override { return m_inner->judge(); }
    std::map<std::string, std::string> versions(const Limits& limits) override {
        return m_inner->versions(limits);
    }
    std::optional<TorchRelease> torchRelease(const Limits& limits) override {
        return m_inner->torchRelease(limits);
    }
    Converter* converter() override { return m_inner->converter(); }
    std::string explainAbsence(const Answer& answer) const override {
        return m_inner->explainAbsence(answer);
    }

protected:
    Predicate& inner() { return *m_inner; }

private:
    std::unique_ptr<Predicate> m_inner;
};

} // namespace fxsleuth::minifier
