#include "minifier/search/search.h"

#include "minifier/passes/passes.h"

#include <array>
#include <span>

namespace fxsleuth::minifier {
namespace {

struct Pass {
    std::string_view name;
    void (*run)(Search& search);
};

constexpr std::array kPasses{
    Pass{kBlamePass, keepBlamedNodes},
    Pass{"methods", keepOneMethod},
    Pass{"repetition", keepOneOfEachKind},
    Pass{"bisect", bisectForNeededNodes},
    Pass{"delete chunks", deleteChunks},
    Pass{"delete nodes", deleteSingleNodes},
    Pass{"other neighbours", pairWithOtherNeighbours},
};

constexpr std::array kCoarsePasses{
    Pass{kBlamePass, keepBlamedNodes},
    Pass{"methods", keepOneMethod},
    Pass{"trim", trimEnds},
};

} // namespace

Search::Search(const SearchSpace& space, const SearchPlan& plan, Oracle oracle)
    : m_space(space), m_plan(plan), m_oracle(std::move(oracle)), m_best(plan.start),
      m_isBestConfirmed(plan.isStartConfirmed) {}

NodeSet Search::run() {
    for (const Pass& pass : m_plan.isCoarse ? std::span<const Pass>(kCoarsePasses) : kPasses) {
        m_pass = pass.name;
        pass.run(*this);
    }
    return m_best;
}

bool Search::tryKeeping(std::vector<size_t> nodes) {
    nodes = m_space.withCompanions(std::move(nodes));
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
    return tryKeeping(m_space.without(m_best, std::move(nodes)));
}

} // namespace fxsleuth::minifier
