#pragma once

#include "minifier/hunt.h"

namespace fxsleuth::minifier {

struct SelectionVerdict {
    /// Its outcome is SameFailure for the failure that the predicate asks about, unless that is known to
    /// differ from the whole model's. Its `trial` and `best` are left for the caller.
    Progress trial;
    /// Whether it fails as the whole model does; empty unless both are known to fail.
    std::optional<bool> failsAsWholeModel;
    /// Empty if the nodes cannot be cut out.
    std::optional<Model> model;
    /// One line: "builtin: the selection (3 nodes) passes".
    std::string summary;
};

/// Tries nodes of the user's choice, and keeps the judge and the recorded values warm in between. For one
/// thread at a time.
class SelectionTester {
public:
    /// It starts no process, and ignores `within` and `pinned`. Throws Error for bad settings.
    SelectionTester(const Model& model, const HuntSettings& settings);
    /// With a predicate of the caller's.
    SelectionTester(const Model& model, const HuntSettings& settings, const PredicateFactory& makePredicate);
    SelectionTester(const SelectionTester&) = delete;
    SelectionTester& operator=(const SelectionTester&) = delete;
    ~SelectionTester();

    /// One trial of these nodes with their companions. `wholeFailure` is what the same predicate said of the
    /// whole model, if that is known. It blocks. Throws Error or Cancelled, and can be used again afterwards.
    SelectionVerdict test(const std::vector<std::string>& nodes, const std::optional<Failure>& wholeFailure,
                          const std::stop_token& stop);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// These nodes with their companions, as a program whose inputs are those of the model's run. Throws Error or
/// Cancelled.
Model cutOut(const Model& model, const std::vector<std::string>& nodes, const Limits& limits);

/// The line for a selection of so many nodes that got this answer.
std::string summariseSelection(const std::string& judge, size_t size, const Answer& answer);

} // namespace fxsleuth::minifier
