#include "app/cli/caller.h"
#include "app/cli/commands.h"
#include "app/cli/files.h"
#include "core/support/full_disk.h"
#include "minifier/hunt.h"
#include "minifier/predicates/forwarding_predicate.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::cli {
namespace {

using minifier::Answer;
using minifier::Predicate;
using minifier::Question;
using Kind = minifier::PredicateSettings::Kind;

constexpr int kProtocolVersion = 1;

/// In a file that the caller's torch loads, with flat inputs and outputs.
Model forCaller(const Model& model, TorchRelease release) {
    if (model.isOursFor(release))
        return model;
    Program program = model.program();
    program.convention.reset();
    return Model::store(std::move(program), {}, release);
}

class CallbackPredicate : public Predicate {
public:
    CallbackPredicate(Caller& caller, TorchRelease release) : m_caller(caller), m_release(release) {}

    std::string judge() const override { return "callback"; }
    std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) override { return m_release; }

    Answer test(const Model& model, const Question& /*question*/, const Limits& /*limits*/) override {
        const Model candidate = forCaller(model, m_release);
        const Json holds = m_caller.ask({{"event", "candidate"}, {"file", candidate.path().string()}})
                               .value("holds", Json());
        if (!holds.is_boolean())
            throw Error(R"(the reply to a candidate has no verdict; send {{"holds": true}} or false)");
        if (!holds.get<bool>())
            return {};
        return {.failure = Failure{.stage = "callback", .type = "holds", .message = "the predicate holds"}};
    }

    std::string explainAbsence(const Answer& /*answer*/) const override {
        return "the predicate does not hold for the whole model";
    }

private:
    Caller& m_caller;
    TorchRelease m_release;
};

/// Also wants the failures of the steps before the one that the other predicate is for.
class AnyFailurePredicate : public minifier::ForwardingPredicate {
public:
    using ForwardingPredicate::ForwardingPredicate;

    Answer test(const Model& model, const Question& question, const Limits& limits) override {
        Answer answer = inner().test(model, question, limits);
        answer.isWanted = true;
        return answer;
    }
};

minifier::HuntSettings settingsOf(const Options& options) {
    minifier::HuntSettings settings = options.settings;
    settings.release = settings.release.value_or(TorchRelease());
    settings.findsAll = true;
    settings.mergesPlaces = settings.predicate.kind != Kind::Callback;
    if (settings.predicate.kind == Kind::Auto && options.searchUntil == Failure::Kind::Convert)
        settings.predicate.kind = Kind::Convert;
    // The caller waits for the first culprit, and each of these would delay it.
    settings.shrinks = settings.replays = false;
    settings.jobs = settings.inputSets = 1;
    return settings;
}

std::unique_ptr<Predicate> makeJudge(minifier::HuntSettings settings, Caller& caller) {
    if (settings.predicate.kind == Kind::Callback)
        return std::make_unique<CallbackPredicate>(caller, *settings.release);
    if (settings.predicate.kind == Kind::Auto)
        settings.predicate.kind = Kind::Run;
    return std::make_unique<AnyFailurePredicate>(makePredicate(settings, *settings.release));
}

Json describe(const minifier::Progress& progress) {
    return {{"event", "trial"},
            {"trial", progress.trial},
            {"pass", progress.pass},
            {"nodes", progress.candidateSize},
            {"outcome", nameOf(progress.outcome)}};
}

void sendCulprit(Caller& caller, const minifier::Culprit& culprit, TorchRelease release) {
    const Model model = forCaller(culprit.model, release);
    caller.ask({{"event", "culprit"},
                {"file", model.path().string()},
                {"nodes", culprit.nodes},
                {"kind", nameOf(culprit.failure.kind)},
                {"message", culprit.failure.message}});
}

} // namespace

int searchCommand(const Options& options) {
    const minifier::HuntSettings settings = settingsOf(options);
    Caller caller;
    // A converter takes seconds to start, which the caller can spend on exporting the model.
    std::unique_ptr<Predicate> started = makeJudge(settings, caller);
    started->versions({.stop = caller.departure()});
    caller.ask({{"event", "ready"}, {"version", kProtocolVersion}});

    Options oneMethod = options;
    oneMethod.open.takesAllMethods = false;
    size_t sent = 0;
    const minifier::HuntResult result = unlessDiskFills([&] {
        return minifier::hunt(
            openModel(oneMethod), settings,
            [&] { return started ? std::move(started) : makeJudge(settings, caller); },
            {.onTrial = [&](const minifier::Progress& progress) { caller.ask(describe(progress)); },
             .onCulprit =
                 [&](const minifier::Culprit& culprit) {
                     sendCulprit(caller, culprit, *settings.release);
                     ++sent;
                 }},
            caller.departure());
    });
    // The hunt announces only those that it finished.
    for (; sent < result.culprits.size(); ++sent)
        sendCulprit(caller, result.culprits[sent], *settings.release);

    std::vector<std::string> warnings = result.warnings;
    if (!result.culprits.empty() && !result.note.empty())
        warnings.push_back(result.note);
    caller.ask({{"event", "done"}, {"warnings", warnings}});
    return result.culprits.empty() ? kExitNo : kExitDone;
}

} // namespace fxsleuth::cli
