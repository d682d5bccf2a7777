#include "minifier/passes/passes.h"

namespace fxsleuth::minifier {
namespace {

// Enough for the patterns that converters fuse, such as convolution, normalisation and activation.
constexpr size_t kContextHops = 2;

} // namespace

void keepBlamedNodes(Search& search) {
    const NodeSet& blamed = search.space().blamed;
    if (blamed.empty() || search.tryKeeping(blamed))
        return;
    const std::vector<size_t> distances = search.distancesFrom(blamed);
    NodeSet context = search.best();
    std::erase_if(context, [&](size_t node) { return distances[node] > kContextHops; });
    search.tryKeeping(context);
}

} // namespace fxsleuth::minifier
