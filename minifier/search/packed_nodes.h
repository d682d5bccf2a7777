#pragma once

#include "minifier/node_set.h"

#include <compare>
#include <cstdint>

namespace fxsleuth::minifier {

/// A set of nodes at one bit a position, for what a search remembers of every trial.
class PackedNodes {
public:
    PackedNodes(const NodeSet& nodes) : m_words(nodes.empty() ? 0 : nodes.back() / kWordSize + 1) {
        for (const size_t node : nodes)
            m_words.at(node / kWordSize) |= uint64_t{1} << node % kWordSize;
    }

    NodeSet unpacked() const {
        NodeSet nodes;
        for (size_t node = 0; node < m_words.size() * kWordSize; ++node) {
            if ((m_words[node / kWordSize] >> node % kWordSize & 1) != 0)
                nodes.push_back(node);
        }
        return nodes;
    }

    auto operator<=>(const PackedNodes&) const = default;

private:
    static constexpr size_t kWordSize = 64;

    std::vector<uint64_t> m_words;
};

} // namespace fxsleuth::minifier
