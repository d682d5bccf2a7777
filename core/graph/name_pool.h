#pragma once

#include "core/graph/graph.h"

#include <unordered_set>

namespace fxsleuth {

/// Hands out names that no node or value of a graph has, numbered as FX does: add, add_1, add_2.
class NamePool {
public:
    NamePool() = default;
    explicit NamePool(const Graph& graph);

    void reserve(const std::string& name) { m_taken.insert(name); }
    std::string fresh(const std::string& stem);

private:
    std::unordered_set<std::string> m_taken;
    std::unordered_map<std::string, int> m_lastSuffix;
};

} // namespace fxsleuth
