#include "core/builtin/pipeline/pipeline.h"

#include "core/builtin/passes/refusals.h"
#include "core/builtin/passes/state.h"
#include "core/builtin/pipeline/emit.h"
#include "core/builtin/pipeline/pass_selection.h"
#include "core/builtin/pipeline/verifier.h"
#include "core/graph/bodies.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <chrono>
#include <unordered_set>

namespace fxsleuth::builtin {
namespace {

template <typename Listener, typename... Arguments>
void notify(const Listener& listener, const Arguments&... arguments) {
    if (listener)
        listener(arguments...);
}

Graph startingGraph(const Program& program) {
    Graph graph = program.graph;
    for (const Input& input : graph.inputs) {
        if (input.isWeight() && graph.findWeight(input.name) == nullptr) {
            throw Error("the model has no data for the weight {}; export it with real weights",
                        printable(input.target));
        }
    }
    for (Node& node : graph.nodes)
        node.origins = {node.name};
    return graph;
}

/// Bodies go first, so that a pass meets them as it has left them, and never runs on one that it has built.
bool runAtEveryDepth(const Pass& pass, Graph& graph, PassContext& context) {
    bool hasChanged = false;
    for (Node& node : graph.nodes) {
        editBodies(node, [&](Graph& body) {
            for (Node& inner : body.nodes) {
                if (inner.origins.empty())
                    inner.origins = node.origins;
            }
            PassContext bodyContext{.program = context.program,
                                    .settings = context.settings,
                                    .warn = context.warn,
                                    .isBody = true};
            hasChanged |= runAtEveryDepth(pass, body, bodyContext);
            std::ranges::move(bodyContext.refusals, std::back_inserter(context.refusals));
        });
    }
    return pass.run(graph, context) || hasChanged;
}

/// One run through the passes.
class Attempt {
public:
    Attempt(const std::vector<const Program*>& programs, const ConverterSettings& settings,
            const PipelineObserver& observer)
        : m_settings(settings), m_observer(observer) {
        for (const Program* program : programs)
            m_methods.push_back({program, startingGraph(*program)});
    }

    std::optional<Failure> run(const fs::path& artifact, AtomicFile::Durability durability) && {
        for (const Pass* pass : selectPasses(m_settings.builtin)) {
            try {
                runPass(*pass);
            } catch (const std::exception& error) {
                // A pass need not cope with what an earlier one has refused.
                return isRefused() ? describe() : internalError(pass->name, error);
            }
        }
        if (isRefused())
            return describe();
        const std::string& last = m_settings.builtin.lastPass;
        if (last.empty() || hasReached(last, "lower"))
            return emit(artifact, durability);
        writeText(artifact);
        return std::nullopt;
    }

private:
    struct Method {
        const Program* program;
        Graph graph;
        std::vector<Refusal> refusals;
    };

    static Failure internalError(const std::string& stage, const std::exception& error) {
        return {.stage = stage, .type = "internal error", .message = error.what()};
    }

    bool isRefused() const { return !m_refusingStage.empty(); }

    /// After a refusal the passes go on unobserved, only to find what else cannot be converted.
    void runPass(const Pass& pass) {
        if (!isRefused())
            notify(m_observer.onStageStarted, pass.name);
        const auto start = std::chrono::steady_clock::now();
        Stage stage{.name = pass.name};
        for (Method& method : m_methods) {
            PassContext context{.program = *method.program,
                                .settings = m_settings,
                                .warn = [this](const std::string& text) { warn(text); }};
            const bool hasChanged = runAtEveryDepth(pass, method.graph, context);
            if (&method == &m_methods.front())
                stage.changedSomething = hasChanged;
            for (Refusal& refusal : context.refusals)
                addRefusal(method, pass, std::move(refusal));
            // An optional pass promises nothing new, so a graph that it has left alone still holds.
            if (!isRefused() && (hasChanged || pass.need == Pass::Need::Required))
                verifyStage(method, pass);
        }
        if (pass.run == functionalise && m_methods.size() > 1)
            shareState(pass);
        stage.duration = std::chrono::steady_clock::now() - start;
        if (m_observer.onStageFinished && !isRefused()) {
            stage.graph = std::make_shared<const Graph>(m_methods.front().graph);
            m_observer.onStageFinished(stage);
        }
    }

    static void verifyStage(const Method& method, const Pass& pass) {
        try {
            verify(method.graph, *method.program, pass.name);
        } catch (const Error& error) {
            throw Error("the pass {} left an invalid graph: {}", pass.name, error.what());
        }
    }

    void addRefusal(Method& method, const Pass& pass, Refusal refusal) {
        if (!isRefused())
            m_refusingStage = pass.name;
        method.refusals.push_back(std::move(refusal));
    }

    /// What one program writes to is no constant to the others.
    void shareState(const Pass& pass) {
        std::set<std::string> targets;
        for (const Method& method : m_methods)
            targets.merge(writtenState(method.graph));
        for (Method& method : m_methods) {
            for (const std::string& reason : turnIntoState(method.graph, targets))
                addRefusal(method, pass, {{}, reason});
        }
    }

    void warn(const std::string& text) {
        if (!isRefused() && m_warnings.insert(text).second)
            notify(m_observer.onWarning, text);
    }

    Failure describe() const {
        Failure all;
        for (const Method& method : m_methods) {
            if (method.refusals.empty())
                continue;
            Failure failure = describeRefusals(*method.program, m_refusingStage, method.refusals);
            if (m_methods.size() > 1)
                failure.message.insert(0, fmt::format("in {}, ", printable(method.program->method)));
            // Nodes are looked up in the first program.
            if (&method != &m_methods.front())
                failure.nodes.clear();
            if (all.message.empty())
                all = std::move(failure);
            else
                all.message += "\n" + failure.message;
        }
        return all;
    }

    void writeText(const fs::path& artifact) const {
        std::string text;
        for (const Method& method : m_methods) {
            text += fmt::format("# {} after {}\n{}", printable(method.program->method),
                                m_settings.builtin.lastPass, toText(printGraph(method.graph)));
        }
        writeFile(artifact, text);
    }

    std::optional<Failure> emit(const fs::path& artifact, AtomicFile::Durability durability) {
        notify(m_observer.onStageStarted, "emit");
        std::vector<const Program*> programs;
        std::vector<Graph> graphs;
        for (Method& method : m_methods) {
            programs.push_back(method.program);
            graphs.push_back(std::move(method.graph));
        }
        TfliteFile file;
        try {
            file = layOutPrograms(programs, std::move(graphs), FileFormat::of(m_settings));
        } catch (const Error& error) {
            return describeRefusals(*programs.front(), "emit", {{{}, error.what()}});
        } catch (const std::exception& error) {
            return internalError("emit", error);
        }
        writeTflite(file, artifact, durability);
        return std::nullopt;
    }

    const ConverterSettings& m_settings;
    const PipelineObserver& m_observer;
    std::vector<Method> m_methods;
    std::string m_refusingStage;
    std::unordered_set<std::string> m_warnings;
};

bool hasDynamicInputs(const Program* program) {
    return std::ranges::any_of(program->graph.userInputs(), [&](const Input* input) {
        if (input->literal)
            return false;
        const ValueType& type = program->graph.typeOf(input->name);
        return type.isTensor() && type.symbolic && !type.symbolic->sizes.empty();
    });
}

/// The reasons of a refusal on one line, without their source lines.
std::string summarise(const Failure& refusal) {
    constexpr size_t kMostReasons = 5;
    std::vector<std::string_view> reasons = split(refusal.message, '\n');
    std::erase_if(reasons, [](std::string_view line) { return line.starts_with(' '); });
    std::string text;
    for (size_t i = 0; i < std::min(reasons.size(), kMostReasons); ++i)
        text += fmt::format("{}{}", i == 0 ? "" : "; ", reasons[i]);
    if (reasons.size() > kMostReasons)
        text += fmt::format("; and {} more", reasons.size() - kMostReasons);
    return text;
}

} // namespace

std::optional<Failure> convert(const Program& program, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer) {
    return convert(std::vector{&program}, settings, artifact, observer);
}

std::optional<Failure> convert(const std::vector<const Program*>& programs, const ConverterSettings& settings,
                               const fs::path& artifact, const PipelineObserver& observer,
                               AtomicFile::Durability durability) {
    std::optional<Failure> first = Attempt(programs, settings, observer).run(artifact, durability);
    if (!first || first->type != "unsupported" || settings.builtin.fixesSizes ||
        std::ranges::none_of(programs, hasDynamicInputs))
        return first;

    notify(observer.onRestart);
    ConverterSettings fixed = settings;
    fixed.builtin.fixesSizes = true;
    // Its warnings speak of an artifact, so they wait until there is one.
    std::vector<std::string> warnings;
    PipelineObserver patient = observer;
    patient.onWarning = [&](const std::string& warning) { warnings.push_back(warning); };
    if (std::optional<Failure> second = Attempt(programs, fixed, patient).run(artifact, durability))
        return second;
    warnings.push_back("the sizes are fixed to the example's, because of " + summarise(*first));
    for (const std::string& warning : warnings)
        notify(observer.onWarning, warning);
    return std::nullopt;
}

} // namespace fxsleuth::builtin
