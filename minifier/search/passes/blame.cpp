#include "minifier/search/passes/passes.h"

namespace fxsleuth::minifier {

void keepBlamedNodes(Search& search) {
    for (const NodeSet& hint : search.plan().hints) {
        const NodeSet blamed = intersectionOf(hint, search.best());
        if (search.tryKeeping(blamed) ||
            search.tryKeeping(search.space().around(blamed, kContextHops, search.best())))
            return;
    }
}

} // namespace fxsleuth::minifier
