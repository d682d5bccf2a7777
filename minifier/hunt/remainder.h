#pragma once

#include "minifier/hunt/places.h"

namespace fxsleuth::minifier {

/// What is left of the model as culprits are cut out of it. The reference's values stand in for their
/// results.
class Remainder {
public:
    explicit Remainder(const HuntContext& context);

    const NodeSet& nodes() const { return m_nodes; }
    /// Takes the key node of each place, so that another fault among their other nodes still shows.
    void cutOut(const Places& places);
    void cutOutWhole(const Places& places);

    /// Whether it would pass without these places; empty if that cannot be tried.
    std::optional<bool> passesWithout(const Places& places);
    /// Empty once it passes, or cannot be judged.
    std::optional<Sighting> findFailure();
    bool couldBeJudged() const { return m_couldBeJudged; }
    /// Looks for a failure that shares all but one of its nodes with a place that was cut out.
    std::optional<Sighting> findOverlappingFailure();

private:
    NodeSet without(const Places& places) const;
    std::optional<Sighting> test(const NodeSet& nodes, std::string_view pass);

    HuntContext m_context;
    NodeSet m_nodes;
    std::vector<NodeSet> m_cutOut;
    bool m_couldBeJudged = true;
};

} // namespace fxsleuth::minifier
