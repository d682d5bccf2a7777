#include "minifier/search/passes/passes.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// Single deletions settle so few nodes in as many trials as chunks would take.
constexpr size_t kFewNodes = 4;

/// One sweep, from the last nodes to the first. Returns whether any went.
bool deleteRunsOf(Search& search, size_t length) {
    bool hasShrunk = false;
    for (size_t end = search.best().size(); end > 0;) {
        const size_t start = end - std::min(end, length);
        const auto first = search.best().begin();
        NodeSet run(first + static_cast<std::ptrdiff_t>(start), first + static_cast<std::ptrdiff_t>(end));
        hasShrunk = search.tryDeleting(std::move(run)) || hasShrunk;
        end = std::min(start, search.best().size());
    }
    return hasShrunk;
}

} // namespace

void deleteChunks(Search& search) {
    if (!search.confirmBest())
        return;
    for (size_t length = search.best().size() / 2; length > 1 && search.best().size() > kFewNodes;
         length = std::min(length, search.best().size()) / 2)
        deleteRunsOf(search, length);
}

void deleteSingleNodes(Search& search) {
    bool mayShrink = search.confirmBest();
    while (mayShrink)
        mayShrink = deleteRunsOf(search, 1);
}

} // namespace fxsleuth::minifier
