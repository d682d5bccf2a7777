#pragma once

#include "core/converter/numerics/taps.h"
#include "core/graph/graph_index.h"

namespace fxsleuth::minifier {

using numerics::Tap;

/// Chooses which values to observe. Each list is in the graph's order, and within a budget of memory. The
/// graph and the recording must outlive it.
class TapPlanner {
public:
    TapPlanner(const Graph& graph, const Recording& recording);

    /// Every result that is used and that a converter does not fold.
    std::vector<Tap> everything() const;
    /// Only what any runtime returns: float32 results that are no views, of nodes that were not blamed.
    std::vector<Tap> plain(const std::vector<std::string>& blamed) const;
    /// A handful of those, evenly spread.
    std::vector<Tap> sparse(const std::vector<std::string>& blamed) const;
    /// Only where one fused kernel is likely to end and the next to start.
    std::vector<Tap> betweenKernels() const;
    /// `taps`, and the results of those nodes that compute something.
    std::vector<Tap> adding(std::vector<Tap> taps, const std::vector<std::string>& nodes) const;

    /// For each tap, the nodes that feed it from the taps before it, nearest first.
    std::vector<std::vector<std::string>> findCovered(const std::vector<Tap>& taps) const;

private:
    std::vector<Tap> tapsOf(size_t node) const;
    std::vector<Tap> choose(const std::function<bool(const Tap&)>& isWanted) const;
    size_t bytesOf(const Tap& tap) const;

    const Graph& m_graph;
    const Recording& m_recording;
    GraphIndex m_index;
    std::vector<bool> m_isConstant;
};

} // namespace fxsleuth::minifier
