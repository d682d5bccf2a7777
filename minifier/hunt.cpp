#include "minifier/hunt.h"

#include "core/converter/registry.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/companions.h"
#include "minifier/cut.h"
#include "minifier/predicate.h"
#include "minifier/repro/repro.h"
#include "minifier/search.h"
#include "minifier/signature.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth::minifier {
namespace {

SearchSpace searchSpaceOf(const Graph& graph, const Failure& failure) {
    const GraphIndex index(graph);
    SearchSpace space{.companions = findCompanions(graph)};
    for (size_t node = 0; node < graph.nodes.size(); ++node) {
        std::vector<size_t>& neighbours = space.neighbours.emplace_back(index.producers(node));
        neighbours.insert(neighbours.end(), index.consumers(node).begin(), index.consumers(node).end());
        if (std::ranges::find(failure.nodes, graph.nodes[node].name) != failure.nodes.end())
            space.blamed.push_back(node);
    }
    return space;
}

/// A judge may quote the file that it was given, whose path differs from trial to trial and can hold any
/// text.
Failure withExportedFileName(Failure failure, const Model& model) {
    const fs::path name = model.path().filename();
    const auto rename = [&](std::string& text) {
        text = replaceAll(text, fs::absolute(model.path()).string(),
                          name.has_extension() ? name.string() : std::string(kProgramFile));
        if (name.has_extension())
            text = replaceAll(text, name.string(), kProgramFile);
    };
    rename(failure.message);
    rename(failure.log);
    return failure;
}

/// Joins the search, which knows node sets, to the predicate, which knows programs.
class Hunt {
public:
    Hunt(const Model& model, const HuntSettings& settings, Predicate& predicate, Reference& reference,
         const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop)
        : m_model(model), m_predicate(predicate), m_reference(reference), m_onProgress(onProgress),
          m_limits{.timeout = settings.timeout, .stop = stop}, m_signer(model.graph()),
          m_result{.settings = settings,
                   .judge = predicate.judge(),
                   .versions = {{"fxsleuth", std::string(installation::version())}},
                   .modelName = model.path().filename().string(),
                   .modelSize = model.graph().nodes.size()} {}

    HuntResult run() && {
        try {
            if (testWholeModel())
                reduce();
        } catch (const Cancelled&) {
            m_result.wasCancelled = true;
            if (m_result.culprits.empty())
                m_result.note = "cancelled before the whole model had been tried";
        } catch (const ReferenceError& error) {
            throw Error("cannot minify without the values of a reference run, and that failed: {}",
                        error.what());
        } catch (const Error& error) {
            if (!m_hasCutFailed)
                throw;
            m_result.note =
                fmt::format("the search ended early, so a smaller graph may fail too: {}", error.what());
        }
        return std::move(m_result);
    }

private:
    bool testWholeModel() {
        m_model.requireRunnable(); // Before a long conversion.
        throwIfCancelled(m_limits.stop);
        const std::optional<Failure> failure = m_predicate.testModel(m_model, m_limits, m_result.note);
        throwIfCancelled(m_limits.stop);
        if (failure) {
            NodeSet all(m_result.modelSize);
            std::iota(all.begin(), all.end(), 0);
            keep(all, m_model, withExportedFileName(*failure, m_model));
        }
        report("whole model", m_result.modelSize, failure ? Outcome::SameFailure : Outcome::Pass);
        return failure.has_value();
    }

    void reduce() {
        m_result.versions.merge(m_predicate.versions(m_limits));
        const Recording recording = m_reference.record(m_model, m_limits);
        const Cutter cutter(m_model.program(), recording);
        const auto oracle = [&](const NodeSet& nodes, std::string_view pass) {
            const Outcome outcome = test(cutter, nodes);
            report(pass, nodes.size(), outcome);
            m_hasCutFailed = m_hasCutFailed || outcome == Outcome::SameFailure;
            return outcome == Outcome::SameFailure;
        };
        Search(searchSpaceOf(m_model.graph(), m_result.culprits[0].failure), oracle).run();
        if (!m_hasCutFailed) {
            m_result.note = "the model fails this way only as it was exported, so the cause may lie in its "
                            "inputs or its outputs";
        }
    }

    Outcome test(const Cutter& cutter, const NodeSet& nodes) {
        throwIfCancelled(m_limits.stop);
        try {
            const Model candidate = Model::store(cutter.cut(nodes).program, m_model.options().operators);
            const Answer answer = m_predicate.testCandidate(candidate, m_limits);
            // Whatever stopped the hunt may have reached the judge too, whose answer then means nothing.
            throwIfCancelled(m_limits.stop);
            if (!answer.failure)
                return answer.isSkipped ? Outcome::Invalid : Outcome::Pass;
            const Failure failure = withExportedFileName(*answer.failure, candidate);
            if (!m_signature.admits(m_signer.sign(failure)))
                return Outcome::OtherFailure;
            keep(nodes, candidate, failure);
            return Outcome::SameFailure;
        } catch (const CutError&) {
            return Outcome::Invalid;
        } catch (const ReferenceError&) {
            return Outcome::Invalid;
        }
    }

    void keep(const NodeSet& nodes, const Model& model, const Failure& failure) {
        Culprit culprit{.model = model, .failure = failure};
        for (const size_t position : nodes) {
            culprit.nodes.push_back(m_model.graph().nodes[position].name);
            culprit.ops.push_back(m_model.graph().nodes[position].op);
        }
        m_result.culprits = {std::move(culprit)};
        m_signature = m_signer.sign(failure);
    }

    void report(std::string_view pass, size_t candidateSize, Outcome outcome) {
        ++m_result.trials;
        if (!m_onProgress)
            return;
        m_onProgress(
            {.trial = m_result.trials,
             .pass = std::string(pass),
             .candidateSize = candidateSize,
             .outcome = outcome,
             .best = m_result.culprits.empty() ? std::vector<std::string>() : m_result.culprits[0].nodes,
             .modelSize = m_result.modelSize});
    }

    const Model& m_model;
    Predicate& m_predicate;
    Reference& m_reference;
    const std::function<void(const Progress&)>& m_onProgress;
    Limits m_limits;
    Signer m_signer;
    Signature m_signature;
    bool m_hasCutFailed = false;
    HuntResult m_result;
};

} // namespace

std::string_view nameOf(PredicateSettings::Kind kind) {
    switch (kind) {
    case PredicateSettings::Kind::Auto: return "auto";
    case PredicateSettings::Kind::Convert: return "convert";
    case PredicateSettings::Kind::Run: return "run";
    case PredicateSettings::Kind::Mismatch: return "mismatch";
    case PredicateSettings::Kind::Script: return "script";
    }
    return {};
}

std::string_view nameOf(Outcome outcome) {
    switch (outcome) {
    case Outcome::SameFailure: return "same failure";
    case Outcome::Pass: return "pass";
    case Outcome::OtherFailure: return "other failure";
    case Outcome::Invalid: return "invalid";
    }
    return {};
}

HuntResult hunt(const Model& model, const HuntSettings& settings,
                const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop) {
    if (settings.predicate.kind != PredicateSettings::Kind::Script)
        return hunt(model, settings, *makeConverter(settings.converter), onProgress, stop);
    const std::unique_ptr<Predicate> predicate = makeScriptPredicate(settings.predicate.script);
    Reference reference;
    reference.warmUp();
    return Hunt(model, settings, *predicate, reference, onProgress, stop).run();
}

HuntResult hunt(const Model& model, const HuntSettings& settings, Converter& converter,
                const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop) {
    Reference reference;
    reference.warmUp();
    const std::unique_ptr<Predicate> predicate = makeConverterPredicate(converter, reference, settings);
    return Hunt(model, settings, *predicate, reference, onProgress, stop).run();
}

} // namespace fxsleuth::minifier
