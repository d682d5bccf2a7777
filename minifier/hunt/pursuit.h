#pragma once

#include "minifier/hunt/other_failures.h"
#include "minifier/hunt/sighting.h"
#include "minifier/hunt/subject.h"
#include "minifier/search/forecast.h"
#include "minifier/trials/runner.h"

namespace fxsleuth::minifier {

/// The part of the model that the user chose, with its companions.
struct Scope {
    /// Those that a candidate may have.
    NodeSet nodes;
    /// Those among them that each has.
    NodeSet pinned;
};

/// What the pursuits of one hunt share.
struct HuntContext {
    const HuntSettings& settings;
    Subject& subject;
    TrialRunner& runner;
    Reference& reference;
    const Signer& signer;
    OtherFailures& others;
    const Scope& scope;
};

/// Follows one failure. It joins the search, which knows node sets, to the trials, which know programs.
/// Whatever runs a trial throws what TrialRunner does.
class Pursuit {
public:
    Pursuit(const HuntContext& context, Sighting start);

    const HuntContext& context() const { return m_context; }
    const Sighting& best() const { return m_best; }

    /// Searches, and makes sure of the result. If the judge turns out to be flaky, it searches again with
    /// repeated trials.
    void narrow(std::vector<NodeSet> hints, bool isCoarse, const std::function<void()>& onImproved);

    // These leave best() as it is.
    /// With the pinned nodes.
    Outcome probe(const NodeSet& nodes, std::string_view pass);
    /// A program that was made from best(), or else has nothing to do with the model.
    Trial probe(const Model& model, std::string_view pass, bool isFromBest = true);
    /// Asks again, whatever is known.
    Outcome recheck(const NodeSet& nodes, std::string_view pass,
                    Query::Memory memory = Query::Memory::AskSecondOpinion);

private:
    void search(const SearchPlan& plan, const std::function<void()>& onImproved);
    bool isSteady();
    Query queryAbout(const NodeSet& nodes, std::string_view pass) const;
    Outcome interpret(const Answer& answer, const NodeSet& nodes) const;

    HuntContext m_context;
    Sighting m_best;
    /// The candidates of the search that passed.
    std::vector<PackedNodes> m_passes;
};

} // namespace fxsleuth::minifier
