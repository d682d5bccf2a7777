#include "minifier/search/passes/passes.h"

#include <map>
#include <ranges>

namespace fxsleuth::minifier {

void keepOneMethod(Search& search) {
    std::map<size_t, NodeSet> methods;
    for (const size_t node : search.best())
        methods[search.space()[node].method].push_back(node);
    if (methods.size() < 2)
        return;
    for (const auto& [method, nodes] : methods) {
        if (search.tryKeeping(nodes))
            return;
    }
    for (const auto& [method, nodes] : std::views::reverse(methods))
        search.tryDeleting(nodes);
}

} // namespace fxsleuth::minifier
