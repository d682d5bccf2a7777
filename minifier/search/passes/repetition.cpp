#include "minifier/search/passes/passes.h"

#include <unordered_set>

namespace fxsleuth::minifier {
namespace {

// The trial must save more than the two steps of a bisection that would get as far.
constexpr size_t kLeastGain = 4;

} // namespace

void keepOneOfEachKind(Search& search) {
    std::unordered_set<size_t> kinds;
    NodeSet firsts;
    for (const size_t node : search.best()) {
        if (kinds.insert(search.space()[node].kind).second)
            firsts.push_back(node);
    }
    // Only producers: a mask or a rotary table has users in every layer.
    NodeSet sample = search.space().withProducers(firsts, kContextHops, search.best());
    if (sample.size() * kLeastGain <= search.best().size())
        search.tryKeeping(std::move(sample));
}

} // namespace fxsleuth::minifier
