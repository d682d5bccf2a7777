#pragma once

#include "minifier/search/packed_nodes.h"
#include "minifier/search/space.h"

#include <functional>
#include <set>
#include <string_view>

namespace fxsleuth::minifier {

/// Where a search begins.
struct SearchPlan {
    NodeSet start;
    /// Whether `start` was seen to fail as a cut. A model may fail only as it was exported.
    bool isStartConfirmed = false;
    /// Sets of nodes that the failure points to, the likeliest first.
    std::vector<NodeSet> hints;
    /// For error that builds up over many nodes, none of which is the cause: only the ends are trimmed.
    bool isCoarse = false;
    /// Part of `start`, with their companions. They are in every question and in the result.
    NodeSet pinned;
};

/// Whether these nodes alone still fail the same way. It ends the search by throwing.
using Oracle = std::function<bool(const NodeSet& nodes, std::string_view pass)>;

/// The pass that follows the hints.
inline constexpr std::string_view kBlamePass = "blame";

/// The driver: it runs the passes, remembers verdicts and holds the smallest failing set. The same answers
/// lead to the same questions. The space and the plan must outlive it.
class Search {
public:
    Search(const SearchSpace& space, const SearchPlan& plan, Oracle oracle);

    /// Unless the plan is coarse, returns a failing set that stops failing when any one unpinned node goes,
    /// with those whose companion it is. Returns the start if none was seen to fail.
    NodeSet run();

    const SearchSpace& space() const { return m_space; }
    const SearchPlan& plan() const { return m_plan; }
    /// Without the pinned nodes, which the passes never see.
    const NodeSet& best() const { return m_best; }
    /// Whether these nodes, no more than best() and in any order, fail with their companions. If so they
    /// become best().
    bool tryKeeping(std::vector<size_t> nodes);
    /// The same for best() without these nodes, and without those that cannot stay without them.
    bool tryDeleting(std::vector<size_t> nodes);
    /// Asks about best() itself if it has not been seen to fail.
    bool confirmBest() { return tryKeeping(m_best); }

private:
    const SearchSpace& m_space;
    const SearchPlan& m_plan;
    Oracle m_oracle;
    std::string_view m_pass;
    NodeSet m_best;
    bool m_isBestConfirmed;
    std::set<PackedNodes> m_rejected;
};

} // namespace fxsleuth::minifier
