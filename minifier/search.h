#pragma once

#include "minifier/node_set.h"

#include <functional>
#include <set>
#include <string_view>

namespace fxsleuth::minifier {

/// All that a search knows of a graph.
struct SearchSpace {
    /// For each node, those that feed it and those that it feeds.
    std::vector<std::vector<size_t>> neighbours;
    /// The nodes that the failure names.
    NodeSet blamed;
    /// For each node, those that must stay while it does. May be left empty.
    std::vector<std::vector<size_t>> companions;
};

/// Whether these nodes alone still fail the same way. It ends the search by throwing.
using Oracle = std::function<bool(const NodeSet& nodes, std::string_view pass)>;

/// The driver: it runs the passes, remembers verdicts and holds the smallest failing set.
class Search {
public:
    Search(SearchSpace space, Oracle oracle);

    /// Returns a failing set that stops failing when any one node goes, with those whose companion it is.
    /// Returns all nodes if none was seen to fail.
    NodeSet run();

    const SearchSpace& space() const { return m_space; }
    const NodeSet& best() const { return m_best; }
    /// Whether these nodes, no more than best() and in any order, fail with their companions. If so they
    /// become best().
    bool tryKeeping(std::vector<size_t> nodes);
    /// The same for best() without these nodes, and without those that cannot stay without them.
    bool tryDeleting(std::vector<size_t> nodes);
    /// Asks about best() itself if no trial has failed yet: a model may fail only as it was exported.
    bool confirmBest() { return tryKeeping(m_best); }

    /// For each node, the fewest edges to one of `sources` within best(), or the number of nodes if none
    /// leads there.
    std::vector<size_t> distancesFrom(const std::vector<size_t>& sources) const;

private:
    SearchSpace m_space;
    /// For each node, those whose companion it is.
    std::vector<std::vector<size_t>> m_dependants;
    Oracle m_oracle;
    std::string_view m_pass;
    NodeSet m_best;
    bool m_isBestConfirmed = false;
    std::set<NodeSet> m_rejected;
};

} // namespace fxsleuth::minifier
