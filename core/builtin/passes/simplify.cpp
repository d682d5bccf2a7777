#include "core/builtin/passes/patterns/patterns.h"

namespace fxsleuth::builtin {

bool simplify(Graph& graph, PassContext& context) {
    std::vector<Pattern> patterns;
    for (const std::vector<Pattern>& part : {arithmeticPatterns(), attentionPatterns(), movementPatterns()})
        patterns.insert(patterns.end(), part.begin(), part.end());
    if (!applyPatterns(graph, context, patterns, Duplicates::Merge))
        return false;
    // Once more for the nodes that the patterns made, such as each layer's copy of the work on a mask.
    applyPatterns(graph, context, patterns, Duplicates::Merge);
    return true;
}

} // namespace fxsleuth::builtin
