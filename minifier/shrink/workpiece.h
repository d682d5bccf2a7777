#pragma once

#include "core/reference/reference.h"
#include "minifier/trial.h"

namespace fxsleuth::minifier {

/// A small failing program that is being changed. Whenever a call throws, it still holds one that fails.
class Workpiece {
public:
    /// One trial, unless that very program has had one. It ends the work by throwing.
    using Tester = std::function<Trial(const Model& candidate, std::string_view pass)>;

    /// Candidates are written for `release`. The reference must outlive it.
    Workpiece(Model model, Failure failure, Tester tester, TorchRelease release, Reference& reference,
              Limits limits)
        : m_model(std::move(model)), m_failure(std::move(failure)), m_tester(std::move(tester)),
          m_release(release), m_reference(reference), m_limits(std::move(limits)) {}

    const Model& model() const { return m_model; }
    const Program& program() const { return m_model.program(); }
    const Failure& failure() const { return m_failure; }

    Model store(Program program) const {
        return Model::store(std::move(program), m_model.options().operators, m_release);
    }
    /// Costs no trial. Throws ReferenceError if LibTorch rejects the program.
    Recording record(const Model& model) const {
        // Other values can keep a loop from ending.
        return m_reference.record(model, {m_limits.timeout.value_or(Seconds(60)), m_limits.stop});
    }

    Trial probe(const Model& candidate, std::string_view pass) const { return m_tester(candidate, pass); }
    /// The candidate must have been seen to fail the same way.
    void replace(Model model, Failure failure) {
        m_model = std::move(model);
        m_failure = std::move(failure);
    }

private:
    Model m_model;
    Failure m_failure;
    Tester m_tester;
    TorchRelease m_release;
    Reference& m_reference;
    Limits m_limits;
};

} // namespace fxsleuth::minifier
