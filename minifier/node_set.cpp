#include "minifier/node_set.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace fxsleuth::minifier {

NodeSet nodeRange(size_t first, size_t end) {
    NodeSet nodes(end - first);
    std::iota(nodes.begin(), nodes.end(), first);
    return nodes;
}

NodeSet toNodeSet(std::vector<size_t> nodes) {
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return nodes;
}

NodeSet unionOf(const NodeSet& a, const NodeSet& b) {
    NodeSet all;
    std::ranges::set_union(a, b, std::back_inserter(all));
    return all;
}

NodeSet intersectionOf(const NodeSet& a, const NodeSet& b) {
    NodeSet common;
    std::ranges::set_intersection(a, b, std::back_inserter(common));
    return common;
}

NodeSet differenceOf(const NodeSet& a, const NodeSet& b) {
    NodeSet rest;
    std::ranges::set_difference(a, b, std::back_inserter(rest));
    return rest;
}

bool contains(const NodeSet& nodes, size_t node) {
    return std::ranges::binary_search(nodes, node);
}

} // namespace fxsleuth::minifier
