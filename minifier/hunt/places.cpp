#include "minifier/hunt/places.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// A place that is missed here still fails in the rest of the model, and is found there.
constexpr int kMostPassesInARow = 3;

bool failsAt(const Place& place, Pursuit& pursuit) {
    return pursuit.probe(place.nodes, "places") == Outcome::SameFailure;
}

std::vector<Place> twinsOf(const Place& place, const Pursuit& pursuit, const NodeSet& nodes,
                           Likeness likeness) {
    const NodeSet& pinned = pursuit.context().scope.pinned;
    std::vector<Place> twins =
        findTwins(pursuit.context().subject.space(), place, differenceOf(nodes, pinned), likeness);
    for (Place& twin : twins)
        twin.nodes = differenceOf(twin.nodes, pinned);
    std::erase_if(twins, [&](const Place& twin) { return twin.nodes == place.nodes; });
    return twins;
}

/// Returns whether any of these places, which are twins of each other, fails.
bool addIfFailing(Places& places, Pursuit& pursuit, const std::vector<Place>& twins) {
    const std::set<size_t> samples{0, twins.size() / 2, twins.size() - 1};
    if (std::ranges::all_of(samples, [&](size_t sample) { return failsAt(twins[sample], pursuit); })) {
        places.all.insert(places.all.end(), twins.begin(), twins.end());
        places.tried += samples.size();
        return true;
    }
    const size_t before = places.tried;
    int passes = 0;
    for (auto twin = twins.begin(); twin != twins.end() && passes < kMostPassesInARow; ++twin) {
        passes = failsAt(*twin, pursuit) ? 0 : passes + 1;
        if (passes == 0) {
            places.all.push_back(*twin);
            ++places.tried;
        }
    }
    return places.tried > before;
}

} // namespace

Places ownPlace(const Pursuit& pursuit) {
    const Sighting& best = pursuit.best();
    const Subject& subject = pursuit.context().subject;
    const bool isBlameSure = best.failure.kind != Failure::Kind::Mismatch;
    const NodeSet nodes = differenceOf(best.nodes, pursuit.context().scope.pinned);
    const NodeSet blamed =
        isBlameSure ? intersectionOf(subject.find(best.failure.nodes, best.nodes), nodes) : NodeSet();
    return {.all = {{nodes, subject.space().rarestOf(blamed.empty() ? nodes : blamed)}}, .tried = 1};
}

void addTwins(Places& places, Pursuit& pursuit, const NodeSet& nodes) {
    const std::vector<Place> twins = twinsOf(places.all.front(), pursuit, nodes, Likeness::Kind);
    if (!twins.empty())
        addIfFailing(places, pursuit, twins);
}

void addLookalikes(Places& places, Pursuit& pursuit, const NodeSet& nodes) {
    const SearchSpace& space = pursuit.context().subject.space();
    const auto kindsOf = [&](const Place& place) {
        std::multiset<size_t> kinds;
        for (const size_t node : place.nodes)
            kinds.insert(space[node].kind);
        return kinds;
    };
    std::map<std::multiset<size_t>, std::vector<Place>> groups;
    for (const Place& place : twinsOf(places.all.front(), pursuit, nodes, Likeness::Operator))
        groups[kindsOf(place)].push_back(place);
    groups.erase(kindsOf(places.all.front()));
    int passes = 0;
    for (auto group = groups.begin(); group != groups.end() && passes < kMostPassesInARow; ++group)
        passes = addIfFailing(places, pursuit, group->second) ? 0 : passes + 1;
}

} // namespace fxsleuth::minifier
