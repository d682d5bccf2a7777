#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "minifier/predicates/predicate.h"
#include "minifier/repro/repro.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

// A bug tracker limits the length of a report, and a cancelled hunt can leave thousands of nodes.
constexpr size_t kMaxBlockLines = 60;
constexpr size_t kMaxOperatorsInTitle = 3;

/// A run of backticks that nothing in `text` can close.
std::string fenceFor(std::string_view text, size_t shortest) {
    std::string fence(shortest, '`');
    while (text.find(fence) != std::string_view::npos)
        fence += '`';
    return fence;
}

std::string inlineCode(std::string_view text) {
    const std::string fence = fenceFor(text, 1);
    return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || text.empty() ? " " : "",
                       printable(text));
}

std::string codeBlock(std::string_view text, std::string_view language = "text") {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    const size_t hidden = lines.size() - std::min(lines.size(), kMaxBlockLines);
    std::string body;
    for (size_t i = 0; i < lines.size(); ++i) {
        if (hidden > 0 && i == kMaxBlockLines / 2) {
            body += fmt::format("... {} left out ...\n", countOf(hidden, "line"));
            i += hidden;
        }
        body += printable(lines[i]) + '\n';
    }
    return fmt::format("{0}{1}\n{2}{0}\n", fenceFor(body, 3), language, body);
}

struct Symptom {
    std::string_view title;
    std::string_view expected;
};

Symptom symptomOf(const HuntResult& result, const Failure& failure) {
    if (result.settings.predicate.kind == PredicateSettings::Kind::Script)
        return {"fails", "The script exits with code 0."};
    switch (failure.kind) {
    case Failure::Kind::Convert: return {"conversion fails", "The program converts."};
    case Failure::Kind::Run: return {"the converted model does not run", "The converted model runs."};
    case Failure::Kind::Mismatch: break;
    }
    return {"wrong results", "The converted model returns what PyTorch returns, within the tolerance."};
}

std::string subjectOf(const Culprit& culprit) {
    if (culprit.ops.empty() || culprit.ops.size() > kMaxOperatorsInTitle)
        return countOf(culprit.ops.size(), "node");
    std::vector<std::string> ops;
    std::ranges::transform(culprit.ops, std::back_inserter(ops), inlineCode);
    return fmt::format("{}", fmt::join(ops, ", "));
}

std::string summaryOf(const HuntResult& result, const Culprit& culprit) {
    std::string text =
        fmt::format("fxsleuth cut {} from {} to {} in {}.", inlineCode(result.modelName),
                    countOf(result.modelSize, "node"), culprit.nodes.size(), countOf(result.trials, "trial"));
    if (result.wasCancelled)
        text += " The search was cancelled, so a smaller graph may fail too.";
    else if (!result.note.empty())
        text += fmt::format(" Note: {}.", result.note);
    return text + " The inputs and weights are those of the whole model's run.\n";
}

std::string sourceLinesOf(const Graph& graph) {
    std::string text;
    for (const Node& node : graph.nodes) {
        const std::optional<SourceFrame> frame = userSourceLine(node);
        const std::vector<ModuleFrame> modules = moduleStack(node);
        const bool isInModule = !modules.empty() && !modules.back().path.empty();
        if (frame || isInModule) {
            text += printable(node.name + (isInModule ? " in " + modules.back().path : "")) +
                    (frame ? ": " + formatSourceLine(*frame) : "") + '\n';
        }
    }
    return text;
}

std::string commandOf(const HuntSettings& settings, const Culprit& culprit) {
    if (settings.predicate.kind == PredicateSettings::Kind::Script)
        return scriptCommand(settings.predicate.script, kProgramFile);
    std::string command = fmt::format("fxsleuth check {}", kProgramFile);
    for (const std::string& option : checkOptions(settings, culprit))
        command += " " + quoteForShell(option);
    return command;
}

std::string versionsOf(const HuntResult& result, const Program& program) {
    std::string text;
    for (const auto& [name, version] : result.versions)
        text += fmt::format("- {} {}\n", inlineCode(name), inlineCode(version));
    if (!program.torchVersion.empty())
        text += fmt::format("- exported with `torch` {}\n", inlineCode(program.torchVersion));
    return text;
}

} // namespace

std::string reportMarkdown(const HuntResult& result, const Culprit& culprit) {
    const Failure& failure = culprit.failure;
    const Symptom symptom = symptomOf(result, failure);
    std::string text = fmt::format("# {}: {} on {}\n\n{}", result.judge, symptom.title, subjectOf(culprit),
                                   summaryOf(result, culprit));
    const auto addSection = [&](std::string_view title, const std::string& body) {
        text += fmt::format("\n## {}\n\n{}", title, body);
    };
    addSection("Expected", fmt::format("{}\n", symptom.expected));
    addSection("Observed", fmt::format("In stage {}{}:\n\n{}", inlineCode(failure.stage),
                                       failure.type.empty() ? "" : " (" + inlineCode(failure.type) + ")",
                                       codeBlock(failure.message)));
    if (!trim(failure.log).empty() && trim(failure.log) != trim(failure.message))
        addSection("Log", codeBlock(failure.log));
    const std::vector<Model> methods = culprit.model.allMethods();
    for (const Model& method : methods) {
        const std::string which = methods.size() > 1 ? " of " + inlineCode(method.program().method) : "";
        addSection("Subgraph" + which, codeBlock(toText(printGraph(method.graph()))));
        if (const std::string lines = sourceLinesOf(method.graph()); !lines.empty())
            addSection("Source lines" + which, codeBlock(lines));
    }
    addSection("To reproduce",
               fmt::format("{}\n`python {}` does the same, and shows the subgraph as a PyTorch module.\n",
                           codeBlock(commandOf(result.settings, culprit), "sh"), kScriptFile));
    addSection("Versions", versionsOf(result, culprit.model.program()));
    return text;
}

} // namespace fxsleuth::minifier
