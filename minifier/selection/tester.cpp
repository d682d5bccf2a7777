#include "minifier/selection/tester.h"

#include "core/support/text.h"
#include "minifier/hunt/subject.h"
#include "minifier/selection/node_list.h"
#include "minifier/signature.h"
#include "minifier/trials/lanes.h"

namespace fxsleuth::minifier {
namespace {

NodeSet selectionIn(const Model& model, const std::vector<std::string>& names) {
    if (names.empty())
        throw Error("there are no nodes to test; select some first");
    model.requireRunnable();
    return positionsOf(model.graph(), names);
}

std::string subjectOf(const std::string& judge, size_t size) {
    return fmt::format("{}: the selection ({})", judge, countOf(size, "node"));
}

} // namespace

struct SelectionTester::State {
    Model model;
    HuntSettings settings;
    Lanes lanes;
    Reference reference;
    std::optional<Subject> subject;
    std::optional<Signer> signer;

    void prepare(const Limits& limits) {
        if (!subject) {
            reference.warmUp();
            signer.emplace(model.graph());
            subject.emplace(model, reference, lanes.first().torchRelease(limits).value_or(TorchRelease()),
                            limits);
        }
        subject->setLimits(limits);
    }

    bool isSame(const Failure& whole, const Answer& answer) const {
        if (!settings.predicate.match.empty())
            return answer.isWanted;
        return signer->sign(whole).admits(signer->sign(signer->focusOn(whole, *answer.failure)));
    }

    void judge(SelectionVerdict& verdict, const std::optional<Failure>& wholeFailure, const Limits& limits) {
        const Answer answer = lanes.start(*verdict.model, {.isFirst = true}, limits).get();
        Progress& trial = verdict.trial;
        trial.failure = answer.failure;
        trial.log = answer.printed();
        trial.duration = answer.duration;
        verdict.summary = summariseSelection(lanes.first().judge(), trial.candidateSize, answer);
        if (!answer.failure) {
            trial.outcome = answer.isSkipped ? Outcome::Invalid : Outcome::Pass;
            return;
        }
        if (wholeFailure)
            verdict.failsAsWholeModel = isSame(*wholeFailure, answer);
        const bool isSought = answer.isWanted && verdict.failsAsWholeModel.value_or(true);
        trial.outcome = isSought ? Outcome::SameFailure : Outcome::OtherFailure;
    }
};

SelectionTester::SelectionTester(const Model& model, const HuntSettings& settings)
    : SelectionTester(model, settings, [&] { return makePredicate(settings, releaseFor(model, settings)); }) {
}

// It never asks for a second lane, so the factory is not used after this.
SelectionTester::SelectionTester(const Model& model, const HuntSettings& settings,
                                 const PredicateFactory& makePredicate)
    : m_state(new State{.model = model,
                        .settings = settings,
                        .lanes = Lanes(makePredicate, !settings.predicate.match.empty())}) {}

SelectionTester::~SelectionTester() = default;

SelectionVerdict SelectionTester::test(const std::vector<std::string>& nodes,
                                       const std::optional<Failure>& wholeFailure,
                                       const std::stop_token& stop) {
    const NodeSet chosen = selectionIn(m_state->model, nodes);
    const Limits limits{m_state->settings.timeout, stop};
    throwIfCancelled(stop);
    m_state->prepare(limits);
    Subject& subject = *m_state->subject;
    const NodeSet kept = subject.space().withCompanions(chosen);
    SelectionVerdict verdict{.trial = {.pass = "by hand",
                                       .candidateSize = kept.size(),
                                       .outcome = Outcome::Invalid,
                                       .modelSize = subject.space().size(),
                                       .candidate = subject.namesOf(kept)}};
    const auto refuse = [&](std::string_view what, const Error& error) {
        verdict.trial.log = error.what();
        verdict.summary = fmt::format("{} {}: {}", subjectOf(m_state->lanes.first().judge(), kept.size()),
                                      what, error.what());
    };
    try {
        verdict.model = subject.candidate(kept).model();
    } catch (const CutError& error) {
        refuse("cannot be cut out", error);
        return verdict;
    }
    try {
        m_state->judge(verdict, wholeFailure, limits);
    } catch (const ReferenceError& error) {
        refuse("cannot be judged", error);
    }
    return verdict;
}

Model cutOut(const Model& model, const std::vector<std::string>& nodes, const Limits& limits) {
    const NodeSet chosen = selectionIn(model, nodes);
    Reference reference;
    Subject subject(model, reference, {}, limits);
    return subject.candidate(subject.space().withCompanions(chosen)).model();
}

std::string summariseSelection(const std::string& judge, size_t size, const Answer& answer) {
    const std::string subject = subjectOf(judge, size);
    if (!answer.failure)
        return subject + (answer.isSkipped ? " was skipped" : " passes");
    return fmt::format("{} fails in {}{}: {}", subject, answer.failure->stage,
                       answer.isWanted ? "" : ", but not as the predicate asks",
                       printable(firstLine(answer.failure->message)));
}

} // namespace fxsleuth::minifier
