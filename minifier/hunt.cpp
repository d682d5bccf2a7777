#include "minifier/hunt.h"

#include "core/converter/registry.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/companions.h"
#include "minifier/cut.h"
#include "minifier/repro/repro.h"
#include "minifier/search.h"
#include "minifier/signature.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth::minifier {
namespace {

constexpr Seconds kShortestTimeout{60};
constexpr int kTimeoutFactor = 10;
constexpr int kAttemptsAfterLoss = 2;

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

/// Whoever saved the model can load that layout. torch 2.5's is the exception, since no later torch reads it.
TorchRelease releaseThatSaved(const Program& program) try {
    const TorchRelease release = TorchRelease::parse(program.torchVersion);
    return release.isAtLeast(2, 6) ? release : TorchRelease();
} catch (const Error&) {
    return {};
}

/// What is left of one method.
struct Part {
    const Model* whole;
    NodeSet nodes;
    Model model;
};
using Parts = std::vector<Part>;

Model joined(const Parts& parts) {
    std::vector<Model> others;
    for (const Part& part : std::span(parts).subspan(1))
        others.push_back(part.model);
    return parts.front().model.withOtherMethods(std::move(others));
}

size_t sizeOf(const Parts& parts) {
    size_t size = 0;
    for (const Part& part : parts)
        size += part.nodes.size();
    return size;
}

/// Joins the search, which knows node sets, to the predicate, which knows programs.
class Hunt {
public:
    Hunt(const Model& model, const HuntSettings& settings, Predicate& predicate, Reference& reference,
         const std::function<void(const Progress&)>& onProgress, const std::stop_token& stop)
        : m_methods(model.allMethods()), m_predicate(predicate), m_reference(reference),
          m_onProgress(onProgress), m_limits{.timeout = settings.timeout, .stop = stop},
          m_signer(model.graph()),
          m_result{.settings = settings,
                   .judge = predicate.judge(),
                   .versions = {{"fxsleuth", std::string(installation::version())}},
                   .release = settings.release.value_or(releaseThatSaved(model.program())),
                   .modelName = model.path().filename().string()} {
        for (const Model& method : m_methods) {
            NodeSet all(method.graph().nodes.size());
            std::iota(all.begin(), all.end(), 0);
            m_best.push_back({&method, std::move(all), method});
            m_signer.learn(method.graph());
        }
        m_result.modelSize = sizeOf(m_best);
    }

    HuntResult run() && {
        try {
            if (testWholeModel())
                reduce();
        } catch (const Cancelled&) {
            m_result.wasCancelled = true;
            if (m_result.culprits.empty())
                m_result.note = "cancelled before the whole model had been tried";
        } catch (const Error& error) {
            const bool hasProgressed = m_hasCutFailed || m_best.size() < m_methods.size();
            if (!hasProgressed && dynamic_cast<const ReferenceError*>(&error) != nullptr)
                throw Error("cannot minify without the values of a reference run, and that failed: {}",
                            error.what());
            if (!hasProgressed)
                throw;
            m_result.note =
                fmt::format("the search ended early, so a smaller graph may fail too: {}", error.what());
        }
        return std::move(m_result);
    }

private:
    bool testWholeModel() {
        std::ranges::for_each(m_methods, &Model::requireRunnable); // Before a long conversion.
        throwIfCancelled(m_limits.stop);
        const Model model = joined(m_best);
        const auto start = std::chrono::steady_clock::now();
        const Answer answer = m_predicate.test(model, {.isWholeModel = true}, m_limits);
        const std::optional<Failure> failure = answer.isWanted ? answer.failure : std::nullopt;
        if (!failure)
            m_result.note = m_predicate.explainAbsence(answer);
        throwIfCancelled(m_limits.stop);
        // A part of the model that takes far longer than the whole has hung.
        if (!m_limits.timeout)
            m_limits.timeout = std::max<Seconds>(kShortestTimeout,
                                                 kTimeoutFactor * (std::chrono::steady_clock::now() - start));
        if (failure)
            keep(m_best, withExportedFileName(*failure, model));
        report("whole model", m_result.modelSize, failure ? Outcome::SameFailure : Outcome::Pass);
        return failure.has_value();
    }

    void reduce() {
        m_result.versions.merge(m_predicate.versions(m_limits));
        if (const auto release = m_predicate.torchRelease(m_limits)) {
            m_candidateRelease = *release;
            m_result.release = m_result.settings.release.value_or(*release);
        }
        dropMethods();
        for (size_t part = 0; part < m_best.size(); ++part)
            cutNodes(part);
        if (!m_hasCutFailed) {
            m_result.note = "the model fails this way only as it was exported, so the cause may lie in its "
                            "inputs or its outputs";
            if (m_methods.front().program().torchVersion.starts_with("2.5.") &&
                m_candidateRelease.isAtLeast(2, 6))
                m_result.note += ", or the judge needs --for-torch 2.5";
        }
    }

    void dropMethods() {
        const auto tryKeeping = [&](const Parts& parts) {
            const Outcome outcome = test(parts);
            report("methods", sizeOf(parts), outcome);
            return outcome == Outcome::SameFailure;
        };
        for (size_t part = 0; m_best.size() > 1 && part < m_best.size(); ++part)
            tryKeeping({m_best[part]});
        for (size_t part = m_best.size(); m_best.size() > 2 && part-- > 0;) {
            Parts rest = m_best;
            rest.erase(rest.begin() + part);
            tryKeeping(rest);
        }
    }

    void cutNodes(size_t part) {
        const Model& method = *m_best[part].whole;
        const Recording recording = m_reference.record(method, {m_result.settings.timeout, m_limits.stop});
        const Cutter cutter(method.program(), recording);
        const auto testCut = [&](const NodeSet& nodes) {
            try {
                Parts parts = m_best;
                parts[part] = {
                    &method, nodes,
                    Model::store(cutter.cut(nodes).program, method.options().operators, m_candidateRelease)};
                return test(parts);
            } catch (const CutError&) {
                return Outcome::Invalid;
            }
        };
        const auto oracle = [&](const NodeSet& nodes, std::string_view pass) {
            const Outcome outcome = testCut(nodes);
            report(pass, nodes.size(), outcome);
            m_hasCutFailed = m_hasCutFailed || outcome == Outcome::SameFailure;
            return outcome == Outcome::SameFailure;
        };
        Search(searchSpaceOf(method.graph(), m_result.culprits[0].failure), oracle).run();
    }

    Outcome test(const Parts& parts) {
        const Model candidate = joined(parts);
        for (int attempt = 1;; ++attempt) {
            throwIfCancelled(m_limits.stop);
            Answer answer;
            try {
                answer = m_predicate.test(candidate, {.upTo = m_result.culprits[0].failure.kind}, m_limits);
            } catch (const ReferenceError&) {
                return Outcome::Invalid;
            }
            // Whatever stopped the hunt may have reached the judge too, whose answer then means nothing.
            throwIfCancelled(m_limits.stop);
            if (!answer.failure)
                return answer.isSkipped ? Outcome::Invalid : Outcome::Pass;
            const Failure failure = withExportedFileName(*answer.failure, candidate);
            if (isSought(failure, parts)) {
                keep(parts, failure);
                return Outcome::SameFailure;
            }
            // The machine may have killed the worker, and hidden our failure from this trial.
            if (!failure.wasWorkerLost || attempt == kAttemptsAfterLoss)
                return Outcome::OtherFailure;
            report("worker lost", sizeOf(parts), Outcome::OtherFailure);
        }
    }

    bool isSought(Failure failure, const Parts& parts) const {
        Failure sought = m_result.culprits[0].failure;
        // Only nodes of the first method can be blamed, so blame comes and goes as that method changes.
        if (parts.front().whole != m_best.front().whole)
            sought.op = failure.op = "";
        return m_signer.sign(sought).admits(m_signer.sign(failure));
    }

    void keep(Parts parts, const Failure& failure) {
        Culprit culprit{.model = joined(parts), .failure = failure};
        for (const Part& part : parts) {
            for (const size_t position : part.nodes) {
                culprit.nodes.push_back(part.whole->graph().nodes[position].name);
                culprit.ops.push_back(part.whole->graph().nodes[position].op);
            }
        }
        m_best = std::move(parts);
        m_result.culprits = {std::move(culprit)};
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

    const std::vector<Model> m_methods;
    Parts m_best;
    TorchRelease m_candidateRelease;
    Predicate& m_predicate;
    Reference& m_reference;
    const std::function<void(const Progress&)>& m_onProgress;
    Limits m_limits;
    Signer m_signer;
    bool m_hasCutFailed = false;
    HuntResult m_result;
};

} // namespace

HuntResult hunt(const Model& model, const HuntSettings& settings, const HuntObserver& observer,
                const std::stop_token& stop) {
    const TorchRelease release = settings.release.value_or(releaseThatSaved(model.program()));
    return hunt(model, settings, [&] { return makePredicate(settings, release); }, observer, stop);
}

HuntResult hunt(const Model& model, const HuntSettings& settings, const PredicateFactory& makePredicate,
                const HuntObserver& observer, const std::stop_token& stop) {
    Reference reference;
    reference.warmUp();
    return Hunt(model, settings, *makePredicate(), reference, observer.onTrial, stop).run();
}

} // namespace fxsleuth::minifier
