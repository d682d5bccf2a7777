#include "minifier/arguments.h"

#include "minifier/selection/node_list.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using Kind = PredicateSettings::Kind;

class Words {
public:
    void add(const std::vector<std::string>& words) {
        m_words.insert(m_words.end(), words.begin(), words.end());
    }
    void addFlag(const char* option, bool isSet) {
        if (isSet)
            add({option});
    }
    void addText(const char* option, const std::string& value) {
        if (!value.empty())
            add({option, value});
    }
    template <typename Number>
    void addNumber(const char* option, const std::optional<Number>& number) {
        addText(option, number ? fmt::to_string(*number) : "");
    }

    void addPredicate(const PredicateSettings& predicate) {
        const bool isNamed = predicate.kind != Kind::Auto && predicate.kind != Kind::Script;
        addText("--predicate", isNamed ? nameOf(predicate) : "");
        addText("--script", predicate.script);
        addText("--match", predicate.match);
    }

    /// How a trial is run and judged, and on which nodes.
    void addTrials(const HuntSettings& settings, const Graph* graph) {
        const std::optional<TorchRelease>& release = settings.release;
        addText("--for-torch", release ? fmt::format("{}.{}", release->major, release->minor) : "");
        addNumber("--rtol", settings.tolerance.rtol);
        addNumber("--atol", settings.tolerance.atol);
        addNumber("--input-sets", settings.inputSets);
        addText("--timeout", settings.timeout ? fmt::to_string(settings.timeout->count()) : "");
        addNodes("--within", settings.within, graph);
        addNodes("--pin", settings.pinned, graph);
    }

    std::vector<std::string> take() && { return std::move(m_words); }

private:
    void addNodes(const char* option, const std::vector<std::string>& names, const Graph* graph) {
        if (!names.empty())
            addText(option,
                    graph != nullptr ? formatNodeList(*graph, names) : fmt::to_string(fmt::join(names, ",")));
    }

    std::vector<std::string> m_words;
};

bool needsConverter(Kind kind) {
    return kind != Kind::Script && kind != Kind::Op;
}

/// The window keeps what was chosen for another predicate, but the command line refuses it.
HuntSettings withoutUnused(HuntSettings settings) {
    PredicateSettings& predicate = settings.predicate;
    if (predicate.kind != Kind::Script)
        predicate.script.clear();
    if (!namesOperator(predicate.kind))
        predicate.operatorName.clear();
    const bool compares = needsConverter(predicate.kind) && predicate.kind != Kind::Emits &&
                          predicate.kind != Kind::Undelegated;
    if (!compares)
        settings.tolerance = {};
    if (!compares || !settings.within.empty())
        settings.inputSets.reset();
    return settings;
}

std::vector<std::string> commandLine(const char* command, const Model& model, HuntSettings settings) {
    const OpenOptions& open = model.options();
    Words words;
    words.add({command, model.path().string()});
    // A model with several methods is opened as its first, whose names a set of nodes has.
    const bool isOfAll = model.allMethods().size() > 1 && settings.within.empty() && settings.pinned.empty();
    words.addText("--method", isOfAll ? "" : open.method);
    words.addText("--inputs", open.inputsFile.string());
    words.add(open.operators.toArguments());
    if (settings.converter.python.empty() && !open.operators.modules.empty())
        settings.converter.python = open.operators.python;
    words.add(toArguments(settings, &model.graph()));
    return std::move(words).take();
}

} // namespace

bool namesOperator(Kind kind) {
    return kind == Kind::Op || kind == Kind::Emits;
}

std::vector<std::string> toArguments(const HuntSettings& settings, const Graph* graph) {
    const HuntSettings used = withoutUnused(settings);
    Words words;
    if (needsConverter(used.predicate.kind))
        words.add(used.converter.toArguments());
    else
        words.addText("--python", used.converter.python.string());
    words.addPredicate(used.predicate);
    words.addTrials(used, graph);
    words.addFlag("--all", used.findsAll);
    words.addNumber("--budget", used.budget.trials);
    words.addText("--budget", used.budget.time ? fmt::format("{}s", used.budget.time->count()) : "");
    words.addNumber("--jobs", used.jobs);
    words.addFlag("--no-shrink", !used.shrinks);
    words.addFlag("--no-replay", !used.replays);
    words.addFlag("--anonymize", used.anonymizes);
    words.addFlag("--resume", used.resumes);
    return std::move(words).take();
}

std::vector<std::string> minifyCommandLine(const Model& model, const HuntSettings& settings) {
    return commandLine("minify", model, settings);
}

std::vector<std::string> convertCommandLine(const Model& model, const HuntSettings& settings) {
    return commandLine("convert", model, {.converter = settings.converter, .timeout = settings.timeout});
}

std::vector<std::string> checkCommandLine(const Model& model, const HuntSettings& settings) {
    return commandLine("check", model,
                       {.converter = settings.converter,
                        .tolerance = settings.tolerance,
                        .timeout = settings.timeout,
                        .inputSets = settings.inputSets});
}

std::vector<std::string> checkCommandLine(const Model& model, const HuntSettings& settings,
                                          const std::vector<std::string>& nodes) {
    return commandLine("check", model,
                       {.converter = settings.converter,
                        .predicate = settings.predicate,
                        .tolerance = settings.tolerance,
                        .timeout = settings.timeout,
                        .release = settings.release,
                        .within = nodes});
}

std::vector<std::string> decidingArguments(const Model& model, const HuntSettings& settings) {
    Words words;
    words.add(settings.converter.toArguments());
    words.add(model.options().operators.toArguments());
    words.addPredicate(settings.predicate);
    words.addText("--method", model.options().method);
    words.addTrials(settings, &model.graph());
    return std::move(words).take();
}

} // namespace fxsleuth::minifier
