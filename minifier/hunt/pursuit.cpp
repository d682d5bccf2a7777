#include "minifier/hunt/pursuit.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kScriptConfirmations = 3;
constexpr size_t kMostRetests = 6;
constexpr size_t kRetestsOfEach = 4;

} // namespace

Pursuit::Pursuit(const HuntContext& context, Sighting start) : m_context(context), m_best(std::move(start)) {}

void Pursuit::narrow(std::vector<NodeSet> hints, bool isCoarse, const std::function<void()>& onImproved) {
    const Sighting start = m_best;
    SearchPlan plan{.start = start.nodes,
                    .isStartConfirmed = start.isCut,
                    .hints = std::move(hints),
                    .isCoarse = isCoarse,
                    .pinned = m_context.scope.pinned};
    search(plan, onImproved);
    Journal& journal = m_context.runner.journal();
    if (journal.isFlaky() || isSteady())
        return;
    journal.forget(/*isFlaky=*/true);
    if (m_best.isCut && recheck(m_best.nodes, "confirm") != Outcome::SameFailure) {
        m_best = start;
        onImproved();
    }
    plan.start = m_best.nodes;
    plan.isStartConfirmed = m_best.isCut;
    search(plan, onImproved);
}

void Pursuit::search(const SearchPlan& plan, const std::function<void()>& onImproved) {
    Subject& subject = m_context.subject;
    Answers answers;
    const auto oracle = [&](const NodeSet& nodes, std::string_view pass) {
        const Candidate candidate = subject.candidate(nodes);
        Query query = queryAbout(nodes, pass);
        query.isSearch = true;
        query.interpret = [&](const Answer& answer) {
            const Outcome outcome = interpret(answer, nodes);
            if (outcome != Outcome::SameFailure)
                return outcome;
            m_best = {nodes, candidate.model(), m_context.signer.focusOn(m_best.failure, *answer.failure),
                      m_best.isWanted};
            onImproved();
            if (m_best.isWanted)
                m_context.runner.journal().keepBest({nodes, m_best.failure});
            return outcome;
        };
        // A good hint ends the search before another lane has started.
        if (pass != kBlamePass) {
            query.forecast = [&](size_t count) {
                std::vector<Candidate> candidates;
                for (const NodeSet& next : forecastQuestions(subject.space(), plan, answers, nodes, count))
                    candidates.push_back(subject.candidate(next));
                return candidates;
            };
        }
        const Trial trial = m_context.runner.run(candidate, query);
        if (trial.outcome == Outcome::OtherFailure)
            m_context.others.note(*trial.failure, nodes);
        if (trial.outcome == Outcome::Pass)
            m_passes.emplace_back(nodes);
        return answers[nodes] = trial.outcome == Outcome::SameFailure;
    };
    Search(subject.space(), plan, oracle).run();
}

bool Pursuit::isSteady() {
    // A converter is seldom flaky, and the replay is a rerun too. A script may drive a device.
    const size_t ofConverter = m_context.settings.replays ? 0 : 1;
    size_t confirmations = m_context.runner.hasConverter() ? ofConverter : kScriptConfirmations;
    // A node that was needed only by bad luck shows if the others are tried once more.
    for (const PackedNodes& passed : m_passes) {
        const NodeSet nodes = passed.unpacked();
        if (confirmations <= 1 || nodes.size() + 1 != m_best.nodes.size() ||
            !std::ranges::includes(m_best.nodes, nodes))
            continue;
        --confirmations;
        if (recheck(nodes, "confirm") == Outcome::SameFailure)
            return false;
    }
    for (; m_best.isCut && confirmations > 0; --confirmations) {
        if (recheck(m_best.nodes, "confirm") != Outcome::SameFailure)
            return false;
    }
    // A candidate that held the culprit and passed shows that other nodes hide the fault, or that it comes
    // and goes.
    std::erase_if(m_passes, [&](const PackedNodes& nodes) {
        return !std::ranges::includes(nodes.unpacked(), m_best.nodes);
    });
    std::ranges::stable_sort(m_passes, {}, [](const PackedNodes& nodes) { return nodes.unpacked().size(); });
    for (size_t retest = 0; retest < std::min(kMostRetests, kRetestsOfEach * m_passes.size()); ++retest) {
        if (recheck(m_passes[retest % m_passes.size()].unpacked(), "confirm") == Outcome::SameFailure)
            return false;
    }
    return true;
}

Outcome Pursuit::probe(const NodeSet& nodes, std::string_view pass) {
    return recheck(unionOf(nodes, m_context.scope.pinned), pass, Query::Memory::Use);
}

Trial Pursuit::probe(const Model& model, std::string_view pass, bool isFromBest) {
    Query query = queryAbout(m_best.nodes, pass);
    if (!isFromBest)
        query.origin.clear();
    return m_context.runner.run(Candidate(model), query);
}

Outcome Pursuit::recheck(const NodeSet& nodes, std::string_view pass, Query::Memory memory) {
    Query query = queryAbout(nodes, pass);
    query.memory = memory;
    return m_context.runner.run(m_context.subject.candidate(nodes), query).outcome;
}

Query Pursuit::queryAbout(const NodeSet& nodes, std::string_view pass) const {
    return {.pass = pass,
            .origin = nodes,
            .upTo = m_best.failure.kind,
            .interpret = [this, &nodes](const Answer& answer) { return interpret(answer, nodes); }};
}

Outcome Pursuit::interpret(const Answer& answer, const NodeSet& nodes) const {
    if (!answer.failure)
        return answer.isSkipped ? Outcome::Invalid : Outcome::Pass;
    if (answer.isWanted != m_best.isWanted)
        return Outcome::OtherFailure;
    if (m_best.isWanted && !m_context.settings.predicate.match.empty())
        return Outcome::SameFailure;
    Failure sought = m_best.failure;
    Failure found = m_context.signer.focusOn(sought, *answer.failure);
    // Only nodes of the first method can be blamed, so blame comes and goes as that method changes.
    const SearchSpace& space = m_context.subject.space();
    if (!nodes.empty() && space[nodes.front()].method != space[m_best.nodes.front()].method)
        sought.op = found.op = "";
    const Signer& signer = m_context.signer;
    return signer.sign(sought).admits(signer.sign(found)) ? Outcome::SameFailure : Outcome::OtherFailure;
}

} // namespace fxsleuth::minifier
