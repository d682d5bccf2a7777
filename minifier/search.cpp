#include "minifier/search.h"

#include "minifier/passes/passes.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace fxsleuth::minifier {
namespace {

struct Pass {
    std::string_view name;
    void (*run)(Search& search);
};

constexpr std::array kPasses{
    Pass{"blame", keepBlamedNodes},
    Pass{"bisect", bisectForNeededNodes},
    Pass{"delete chunks", deleteChunks},
    Pass{"delete nodes", deleteSingleNodes},
    Pass{"other neighbours", pairWithOtherNeighbours},
};

/// The nodes, and all that the edges lead to from them.
NodeSet closureOf(std::vector<size_t> nodes, const std::vector<std::vector<size_t>>& edges) {
    std::set<size_t> reached;
    while (!nodes.empty()) {
        const size_t node = nodes.back();
        nodes.pop_back();
        if (reached.insert(node).second)
            nodes.insert(nodes.end(), edges[node].begin(), edges[node].end());
    }
    return {reached.begin(), reached.end()};
}

} // namespace

Search::Search(SearchSpace space, Oracle oracle)
    : m_space(std::move(space)), m_oracle(std::move(oracle)), m_best(m_space.neighbours.size()) {
    std::iota(m_best.begin(), m_best.end(), 0);
    m_space.companions.resize(m_best.size());
    m_dependants.resize(m_best.size());
    for (const size_t node : m_best) {
        for (const size_t companion : m_space.companions[node])
            m_dependants[companion].push_back(node);
    }
}

NodeSet Search::run() {
    for (const Pass& pass : kPasses) {
        m_pass = pass.name;
        pass.run(*this);
    }
    return m_best;
}

bool Search::tryKeeping(std::vector<size_t> nodes) {
    nodes = closureOf(std::move(nodes), m_space.companions);
    if (m_isBestConfirmed && nodes == m_best)
        return true;
    if (nodes.empty() || m_rejected.contains(nodes))
        return false;
    if (!m_oracle(nodes, m_pass)) {
        m_rejected.insert(std::move(nodes));
        return false;
    }
    m_best = std::move(nodes);
    m_isBestConfirmed = true;
    return true;
}

bool Search::tryDeleting(std::vector<size_t> nodes) {
    NodeSet rest;
    std::ranges::set_difference(m_best, closureOf(std::move(nodes), m_dependants), std::back_inserter(rest));
    return tryKeeping(std::move(rest));
}

std::vector<size_t> Search::distancesFrom(const std::vector<size_t>& sources) const {
    const size_t unreached = m_space.neighbours.size();
    std::vector<size_t> distances(unreached, unreached);
    std::vector<size_t> queue = sources;
    for (const size_t source : sources)
        distances[source] = 0;
    for (size_t next = 0; next < queue.size(); ++next) {
        const size_t node = queue[next];
        for (const size_t neighbour : m_space.neighbours[node]) {
            if (distances[neighbour] == unreached && std::ranges::binary_search(m_best, neighbour)) {
                distances[neighbour] = distances[node] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    return distances;
}

} // namespace fxsleuth::minifier
