#pragma once

#include "minifier/hunt/remainder.h"
#include "minifier/repro/replayer.h"

namespace fxsleuth::minifier {

/// The judge fails whatever it is given.
class UselessJudge : public Error {
public:
    using Error::Error;
};

/// Turns failure after failure into culprits. The result holds the best so far at every moment.
class Chase {
public:
    /// All must outlive it. `replayer` is null if nothing is replayed.
    Chase(const HuntContext& context, HuntResult& result, Replayer* replayer,
          const std::function<void(const Culprit&)>& onCulprit);

    /// Starts from the first trial's failure. It calls `reportFirst` once that is the result's best. Throws
    /// what TrialRunner does, or UselessJudge.
    void run(Sighting first, const std::function<void()>& reportFirst);
    /// After the budget has ended run(): anonymizes and replays the last culprit. Throws Error or Cancelled.
    void finishPastBudget();
    /// After anything has ended run(): anonymizes the last culprit without trials, if that is still to do.
    void leaveNoSecret();
    /// Whether any part of the model has been seen to fail.
    bool hasProgressed() const { return m_hasProgressed; }

private:
    /// What makes two culprits one.
    struct Fault {
        Signature signature;
        std::vector<std::string> operators;
        /// Its place in the result; empty for a failure that was not wanted.
        std::optional<size_t> culprit;
    };

    void recheckJournal();
    /// Returns the nodes that the failure blames.
    NodeSet begin(Sighting sighting);
    /// Returns whether there is a rest of the model to look into.
    bool pursue(const NodeSet& blamed);
    /// Whether the hunt goes on after the failure that is being pursued.
    bool seeksMore() const;
    void settlePinnedFault();
    /// Makes it a new culprit, or more places of an earlier one, and takes it out of the rest.
    void settleFault();
    void finishCulprit();
    /// `earlier` is the fault that this one turned out to be, if any.
    void cutOutEverywhere(Places places, const Fault* earlier);
    std::vector<NodeSet> diagnoseMismatch();
    void narrow(const NodeSet& blamed);
    void publishBest();
    void requireUsefulJudge();
    const Fault* findOrAddFault();
    void confirmRecovery(Places& places);
    void addPlaces(Culprit& culprit, const Places& places, size_t first) const;
    void deliver();
    void anonymizeAndReplay();
    std::optional<Sighting> findNext();

    HuntContext m_context;
    HuntResult& m_result;
    Replayer* m_replayer;
    const std::function<void(const Culprit&)>& m_onCulprit;
    Remainder m_remainder;
    std::optional<Pursuit> m_pursuit;
    std::vector<Fault> m_faults;
    bool m_isCoarse = false;
    bool m_isLastDelivered = true;
    bool m_hasProgressed = false;
};

} // namespace fxsleuth::minifier
