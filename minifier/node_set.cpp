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
