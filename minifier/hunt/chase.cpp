#include "minifier/hunt/chase.h"

#include "core/support/text.h"
#include "minifier/hunt/control.h"
#include "minifier/hunt/polish.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

// The first divergence may be real and yet harmless, so the next ones get their turn before bisection.
constexpr size_t kMostSuspects = 3;

} // namespace

Chase::Chase(const HuntContext& context, HuntResult& result, Replayer* replayer,
             const std::function<void(const Culprit&)>& onCulprit)
    : m_context(context), m_result(result), m_replayer(replayer), m_onCulprit(onCulprit),
      m_remainder(context) {}

void Chase::run(Sighting first, const std::function<void()>& reportFirst) {
    NodeSet blamed = begin(std::move(first));
    reportFirst();
    recheckJournal();
    while (pursue(blamed)) {
        std::optional<Sighting> next = findNext();
        if (!next)
            return;
        blamed = begin(std::move(*next));
    }
}

void Chase::finishPastBudget() {
    if (m_isLastDelivered)
        return;
    m_context.runner.allowance().lift();
    anonymizeAndReplay();
}

void Chase::leaveNoSecret() {
    if (!m_isLastDelivered && m_context.settings.anonymizes && !m_result.culprits.back().anonymity)
        anonymizeCulpritUnchecked(m_result.culprits.back(), *m_pursuit);
}

NodeSet Chase::begin(Sighting sighting) {
    NodeSet blamed = m_context.subject.find(sighting.failure.nodes, sighting.nodes);
    const NodeSet* smaller = m_context.others.findWithin(sighting.failure, sighting.nodes);
    if (smaller != nullptr && blamed.empty() && sighting.failure.kind != Failure::Kind::Mismatch) {
        sighting.nodes = *smaller;
        sighting.model = m_context.subject.candidate(*smaller).model();
    }
    m_pursuit.emplace(m_context, std::move(sighting));
    const Sighting& best = m_pursuit->best();
    if (best.isWanted) {
        m_result.culprits.push_back({.model = best.model});
        m_isLastDelivered = false;
        publishBest();
    }
    return blamed;
}

bool Chase::pursue(const NodeSet& blamed) {
    narrow(blamed);
    if (blamed.empty())
        requireUsefulJudge();
    const Sighting& best = m_pursuit->best();
    if (!best.isCut || best.nodes.empty()) {
        if (best.isWanted)
            deliver();
        return best.isCut && seeksMore();
    }
    if (best.nodes == m_context.scope.pinned) {
        settlePinnedFault();
        return false;
    }
    settleFault();
    return seeksMore();
}

bool Chase::seeksMore() const {
    return !m_pursuit->best().isWanted || m_context.settings.findsAll;
}

void Chase::settlePinnedFault() {
    if (m_pursuit->best().isWanted)
        finishCulprit();
    if (seeksMore())
        m_result.warnings.emplace_back("the pinned nodes fail by themselves, which hides any other fault");
}

void Chase::settleFault() {
    const Sighting& best = m_pursuit->best();
    const Fault* earlier = findOrAddFault();
    Places places = ownPlace(*m_pursuit);
    if (best.isWanted && earlier == nullptr) {
        confirmRecovery(places);
        finishCulprit();
    } else if (best.isWanted) {
        m_result.culprits.pop_back();
        m_isLastDelivered = true;
    }
    if (seeksMore())
        cutOutEverywhere(std::move(places), earlier);
}

void Chase::finishCulprit() {
    if (!m_isCoarse)
        simplifyCulprit(m_result.culprits.back(), *m_pursuit);
    deliver();
}

void Chase::cutOutEverywhere(Places places, const Fault* earlier) {
    const bool isNew = earlier == nullptr;
    const size_t listed = isNew ? places.all.size() : 0;
    const size_t counted = isNew ? places.tried : 0;
    if (m_context.settings.mergesPlaces && !m_isCoarse && places.all.size() == 1)
        addTwins(places, *m_pursuit, m_remainder.nodes());
    if (!isNew && !m_isCoarse)
        addLookalikes(places, *m_pursuit, m_remainder.nodes());
    if (m_pursuit->best().isWanted) {
        Culprit& culprit = isNew ? m_result.culprits.back() : m_result.culprits[*earlier->culprit];
        addPlaces(culprit, places, listed);
        culprit.placesTried += places.tried - counted;
    }
    m_isCoarse ? m_remainder.cutOutWhole(places) : m_remainder.cutOut(places);
}

void Chase::recheckJournal() {
    Journal& journal = m_context.runner.journal();
    if (!journal.best())
        return;
    const auto [nodes, failure] = *journal.best();
    const bool isValid = !nodes.empty() && nodes == intersectionOf(m_remainder.nodes(), nodes);
    if (isValid && Pursuit(m_context, {nodes, m_pursuit->best().model, failure})
                           .recheck(nodes, "resume", Query::Memory::Ignore) == Outcome::SameFailure)
        return;
    journal.forget();
    m_result.warnings.emplace_back(
        "the best candidate of the earlier hunt no longer fails, so this one started afresh");
}

std::vector<NodeSet> Chase::diagnoseMismatch() {
    const Sighting& start = m_pursuit->best();
    TrialRunner& runner = m_context.runner;
    runner.awaitTurn();
    const auto began = std::chrono::steady_clock::now();
    Diagnosis diagnosis = diagnose(start.model, *runner.predicate().converter(), m_context.reference,
                                   m_context.settings.tolerance, runner.limits());
    const Seconds duration = std::chrono::steady_clock::now() - began;
    for (int conversion = 0; conversion < diagnosis.conversions; ++conversion) {
        runner.count({"diagnose",
                      start.nodes,
                      start.nodes.size(),
                      Outcome::SameFailure,
                      {.failure = start.failure, .duration = duration / diagnosis.conversions}});
    }
    m_isCoarse = diagnosis.cause == Diagnosis::Cause::BuildUp;
    std::vector<NodeSet> hints;
    for (const std::string& suspect : diagnosis.suspects | std::views::take(m_isCoarse ? 0 : kMostSuspects))
        hints.push_back(m_context.subject.find({suspect}, start.nodes));
    if (start.isWanted)
        m_result.culprits.back().diagnosis = std::move(diagnosis);
    return hints;
}

void Chase::narrow(const NodeSet& blamed) {
    const Sighting& start = m_pursuit->best();
    std::vector<NodeSet> hints;
    m_isCoarse = false;
    if (start.failure.kind == Failure::Kind::Mismatch && m_context.runner.hasConverter())
        hints = diagnoseMismatch();
    // Of several faults, the first is the one sought.
    if (!m_isCoarse && blamed.size() > 1)
        hints.push_back(m_context.subject.find({start.failure.nodes.front()}, start.nodes));
    if (!m_isCoarse)
        hints.push_back(blamed);
    m_pursuit->narrow(std::move(hints), m_isCoarse, [this] { publishBest(); });
    if (start.isWanted)
        m_context.others.markPursued(start.failure);
    else
        m_context.others.note(start.failure, start.nodes);
}

void Chase::publishBest() {
    const Sighting& best = m_pursuit->best();
    m_hasProgressed = m_hasProgressed || best.isCut;
    if (!best.isWanted)
        return;
    Culprit& culprit = m_result.culprits.back();
    culprit.model = best.model;
    culprit.failure = best.failure;
    culprit.nodes = m_context.subject.namesOf(best.nodes);
    culprit.ops = m_context.subject.operatorsOf(best.nodes);
    culprit.places = {culprit.nodes};
}

void Chase::requireUsefulJudge() {
    const Sighting& best = m_pursuit->best();
    // Any program may satisfy a caller's own predicate.
    if (m_context.runner.hasSeen(Outcome::Pass) || !m_faults.empty() ||
        best.failure.kind == Failure::Kind::Mismatch ||
        m_context.settings.predicate.kind == PredicateSettings::Kind::Callback ||
        !failsOnAnything(*m_pursuit))
        return;
    throw UselessJudge("{} fails on everything, even on a trivial program that is no part of the model ({}); "
                       "make it pass on a model that works, then minify again",
                       m_context.runner.hasConverter() ? m_result.judge : "the script",
                       printable(firstLine(best.failure.message)));
}

const Chase::Fault* Chase::findOrAddFault() {
    const Sighting& best = m_pursuit->best();
    Fault fault{.signature = m_context.signer.sign(best.failure),
                .operators = m_context.subject.operatorsOf(best.nodes),
                .culprit = best.isWanted ? std::optional(m_result.culprits.size() - 1) : std::nullopt};
    std::ranges::sort(fault.operators);
    const auto isSame = [&](const Fault& other) {
        // A message that names no operator may be the same for every fault.
        return other.culprit.has_value() == best.isWanted &&
               (other.signature.admits(fault.signature) || fault.signature.admits(other.signature)) &&
               (!fault.signature.op.empty() || other.operators == fault.operators);
    };
    const auto earlier = std::ranges::find_if(m_faults, isSame);
    if (m_context.settings.mergesPlaces && earlier != m_faults.end())
        return &*earlier;
    m_faults.push_back(std::move(fault));
    return nullptr;
}

void Chase::confirmRecovery(Places& places) {
    Culprit& culprit = m_result.culprits.back();
    // What is left of a selection, or holds a pinned part of the culprit, says nothing of the model.
    const HuntSettings& settings = m_context.settings;
    if (culprit.failure.kind != Failure::Kind::Mismatch || !settings.within.empty() ||
        !settings.pinned.empty())
        return;
    culprit.modelRecovers = m_remainder.passesWithout(places);
    if (culprit.modelRecovers.value_or(true) || m_isCoarse || !settings.mergesPlaces)
        return;
    addTwins(places, *m_pursuit, m_remainder.nodes());
    addPlaces(culprit, places, 1);
    culprit.placesTried = places.tried;
    culprit.modelRecovers = m_remainder.passesWithout(places);
}

void Chase::addPlaces(Culprit& culprit, const Places& places, size_t first) const {
    for (const Place& place : places.all | std::views::drop(first))
        culprit.places.push_back(m_context.subject.namesOf(unionOf(place.nodes, m_context.scope.pinned)));
}

void Chase::deliver() {
    m_result.culprits.back().isFinished = true;
    anonymizeAndReplay();
    if (m_onCulprit)
        m_onCulprit(m_result.culprits.back());
}

void Chase::anonymizeAndReplay() {
    Culprit& culprit = m_result.culprits.back();
    if (m_context.settings.anonymizes)
        anonymizeCulprit(culprit, *m_pursuit);
    if (m_replayer != nullptr) {
        const Limits limits{m_result.timeout, m_context.runner.allowance().userStop()};
        culprit.replay = m_replayer->replay(m_result, culprit, limits);
    }
    m_isLastDelivered = true;
}

std::optional<Sighting> Chase::findNext() {
    std::optional<Sighting> next = m_remainder.findFailure();
    if (!m_remainder.couldBeJudged())
        m_result.warnings.emplace_back(
            "the rest of the model could not be judged, so it may have more faults");
    if (!next && !m_context.settings.mergesPlaces)
        next = m_remainder.findOverlappingFailure();
    if (next && !next->isWanted && m_context.settings.predicate.match.empty()) {
        m_context.others.note(next->failure, next->nodes);
        m_result.warnings.emplace_back("the rest of the model fails in a way that the predicate does not ask "
                                       "about, so it may have more faults");
        return std::nullopt;
    }
    if (next && next->isWanted && m_replayer != nullptr)
        m_replayer->warmUp();
    return next;
}

} // namespace fxsleuth::minifier
