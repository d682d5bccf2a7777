#include "minifier/hunt/remainder.h"

#include <algorithm>

namespace fxsleuth::minifier {

Remainder::Remainder(const HuntContext& context) : m_context(context), m_nodes(context.scope.nodes) {}

void Remainder::cutOut(const Places& places) {
    std::vector<size_t> keys;
    for (const Place& place : places.all) {
        keys.push_back(place.key);
        m_cutOut.push_back(place.nodes);
    }
    m_nodes = m_context.subject.space().without(m_nodes, keys);
}

void Remainder::cutOutWhole(const Places& places) {
    m_nodes = without(places);
}

NodeSet Remainder::without(const Places& places) const {
    const SearchSpace& space = m_context.subject.space();
    std::vector<size_t> dropped;
    for (const Place& place : places.all) {
        // A companion would take the neighbouring operator with it.
        std::ranges::copy_if(place.nodes, std::back_inserter(dropped),
                             [&](size_t node) { return node == place.key || !space.isCompanion(node); });
    }
    return space.without(m_nodes, dropped);
}

std::optional<bool> Remainder::passesWithout(const Places& places) {
    const NodeSet rest = without(places);
    const bool fails = test(rest, "recovery").has_value();
    return rest.empty() || !m_couldBeJudged ? std::nullopt : std::optional(!fails);
}

std::optional<Sighting> Remainder::findFailure() {
    return test(m_nodes, "rest");
}

std::optional<Sighting> Remainder::findOverlappingFailure() {
    const SearchSpace& space = m_context.subject.space();
    for (const NodeSet& found : m_cutOut) {
        for (size_t node = 0; found.size() > 1 && node < found.size(); ++node) {
            NodeSet rest = space.without(m_context.scope.nodes, {found[node]});
            for (const NodeSet& other : m_cutOut) {
                if (std::ranges::includes(rest, other))
                    rest = space.without(rest, {space.rarestOf(differenceOf(other, found).empty()
                                                                   ? other
                                                                   : differenceOf(other, found))});
            }
            if (auto sighting = test(rest, "overlap"))
                return sighting;
        }
    }
    return std::nullopt;
}

std::optional<Sighting> Remainder::test(const NodeSet& nodes, std::string_view pass) {
    m_couldBeJudged = true;
    if (nodes.empty())
        return std::nullopt;
    const Candidate candidate = m_context.subject.candidate(nodes);
    bool isWanted = true;
    const auto interpret = [&](const Answer& answer) {
        isWanted = answer.isWanted;
        return answer.failure ? Outcome::OtherFailure : answer.isSkipped ? Outcome::Invalid : Outcome::Pass;
    };
    Trial trial = m_context.runner.run(candidate, {.pass = pass, .origin = nodes, .interpret = interpret});
    // The reference cannot run what holds seeded nodes, but the converter can still be asked.
    if (trial.outcome == Outcome::Invalid && m_context.runner.hasConverter())
        trial = m_context.runner.run(
            candidate, {.pass = pass, .origin = nodes, .upTo = Failure::Kind::Run, .interpret = interpret});
    m_couldBeJudged = trial.outcome != Outcome::Invalid;
    if (!trial.failure)
        return std::nullopt;
    return Sighting{nodes, candidate.model(), *trial.failure, isWanted};
}

} // namespace fxsleuth::minifier
