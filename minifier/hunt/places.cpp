#include "minifier/hunt/places.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// A place that is missed here still fails in the rest of the model, and is found there.
constexpr int kMostPassesInARow = 3;

bool failsAt(const Place& place, Pursuit& pursuit) {
    return pursuit.probe(place.nodes, "places") == Outcome::SameFailure;
}

void addThoseThatFail(Places& places, Pursuit& pursuit, const std::vector<Place>& candidates) {
    int passes = 0;
    for (auto place = candidates.begin(); place != candidates.end() && passes < kMostPassesInARow; ++place) {
        if (std::ranges::find(places.all, place->nodes, &Place::nodes) != places.all.end())
            continue;
        passes = failsAt(*place, pursuit) ? 0 : passes + 1;
        if (passes == 0) {
            places.all.push_back(*place);
            ++places.tried;
        }
    }
}

} // namespace

Places ownPlace(const Pursuit& pursuit) {
    const Sighting& best = pursuit.best();
    const Subject& subject = pursuit.context().subject;
    const bool isBlameSure = best.failure.kind != Failure::Kind::Mismatch;
    const NodeSet blamed = isBlameSure ? subject.find(best.failure.nodes, best.nodes) : NodeSet();
    return {.all = {{best.nodes, subject.space().rarestOf(blamed.empty() ? best.nodes : blamed)}}, .tried = 1};
}

void addTwins(Places& places, Pursuit& pursuit, const NodeSet& nodes) {
    const std::vector<Place> twins =
        findTwins(pursuit.context().subject.space(), places.all.front(), nodes, Likeness::Kind);
    if (twins.empty())
        return;
    const std::set<size_t> samples{0, twins.size() / 2, twins.size() - 1};
    if (!std::ranges::all_of(samples, [&](size_t sample) { return failsAt(twins[sample], pursuit); })) {
        addThoseThatFail(places, pursuit, twins);
        return;
    }
    places.all.insert(places.all.end(), twins.begin(), twins.end());
    places.tried += samples.size();
}

void addLookalikes(Places& places, Pursuit& pursuit, const NodeSet& nodes) {
    addThoseThatFail(places, pursuit,
                     findTwins(pursuit.context().subject.space(), places.all.front(), nodes, Likeness::Operator));
}

} // namespace fxsleuth::minifier
