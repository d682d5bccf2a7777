#include "minifier/search/passes/passes.h"

namespace fxsleuth::minifier {
namespace {

// To a sixteenth. Any nearer, and the error that is left would sit just at the tolerance.
constexpr int kBisections = 4;

void trim(Search& search, bool keepsStart) {
    const NodeSet nodes = search.best();
    size_t passing = 0;
    size_t failing = nodes.size();
    for (int step = 0; step < kBisections && failing - passing > 1; ++step) {
        const size_t length = passing + (failing - passing) / 2;
        const auto first = keepsStart ? nodes.begin() : nodes.end() - static_cast<std::ptrdiff_t>(length);
        (search.tryKeeping({first, first + static_cast<std::ptrdiff_t>(length)}) ? failing : passing) =
            length;
    }
}

} // namespace

void trimEnds(Search& search) {
    trim(search, true);
    if (search.confirmBest())
        trim(search, false);
}

} // namespace fxsleuth::minifier
