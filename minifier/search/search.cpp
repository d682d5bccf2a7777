#include "minifier/search/search.h"

#include "minifier/search/passes/passes.h"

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
    : m_space(space), m_plan(plan), m_oracle(std::move(oracle)),
      m_best(differenceOf(plan.start, plan.pinned)), m_isBestConfirmed(plan.isStartConfirmed) {}

NodeSet Search::run() {
    // From here on, no set that fails is empty, unless the best is.
    m_pass = "pins";
    tryKeeping({});
    for (const Pass& pass : m_plan.isCoarse ? std::span<const Pass>(kCoarsePasses) : kPasses) {
        m_pass = pass.name;
        pass.run(*this);
    }
    return unionOf(m_best, m_plan.pinned);
}

bool Search::tryKeeping(std::vector<size_t> nodes) {
    nodes = differenceOf(m_space.withCompanions(std::move(nodes)), m_plan.pinned);
    if (m_isBestConfirmed && nodes == m_best)
        return true;
    if ((nodes.empty() && m_plan.pinned.empty()) || m_rejected.contains(nodes))
        return false;
    if (!m_oracle(unionOf(nodes, m_plan.pinned), m_pass)) {
        m_rejected.insert(nodes);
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
