#include "core/graph/name_pool.h"

namespace fxsleuth {

NamePool::NamePool(const Graph& graph) {
    for (const Input& input : graph.inputs)
        reserve(input.name);
    for (const Node& node : graph.nodes) {
        reserve(node.name);
        m_taken.insert(node.results.begin(), node.results.end());
    }
}

std::string NamePool::fresh(const std::string& stem) {
    std::string name = stem;
    while (!m_taken.insert(name).second)
        name = stem + "_" + std::to_string(++m_lastSuffix[stem]);
    return name;
}

} // namespace fxsleuth
