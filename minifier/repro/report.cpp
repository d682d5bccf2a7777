#include "minifier/repro/report.h"

#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "minifier/repro/markdown.h"
#include "minifier/repro/picture.h"
#include "minifier/repro/repro.h"
#include "minifier/repro/shown_text.h"
#include "minifier/shrink/scrub.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using Kind = PredicateSettings::Kind;

constexpr size_t kMaxOperatorsInTitle = 3;
constexpr size_t kMaxListedPlaces = 12;
constexpr size_t kMaxScriptLength = 12'000;

struct Symptom {
    std::string title;
    std::string expected;
};

Symptom symptomOf(const PredicateSettings& predicate, const Failure& failure) {
    const std::string op = markdown::code(predicate.operatorName);
    switch (predicate.kind) {
    case Kind::Script: return {"fails on", "The script exits with code 0."};
    case Kind::Callback: return {"the predicate holds for", "The predicate does not hold."};
    case Kind::Op: return {op + " is in", fmt::format("The graph has no {}.", op)};
    case Kind::Emits: return {op + " is emitted for", fmt::format("The converted model has no {}.", op)};
    case Kind::Undelegated: return {"the delegate does not take", "The delegate takes every operator."};
    default: break;
    }
    switch (failure.kind) {
    case Failure::Kind::Convert: return {"conversion fails on", "The program converts."};
    case Failure::Kind::Run: return {"the converted model does not run with", "The converted model runs."};
    case Failure::Kind::Mismatch: break;
    }
    return {"wrong results from", "The converted model returns what PyTorch returns, within the tolerance."};
}

class Report {
public:
    Report(const HuntResult& result, const Culprit& culprit, const Script& script)
        : m_result(result), m_culprit(culprit), m_script(script), m_methods(culprit.model.allMethods()),
          m_isAnonymous(result.settings.anonymizes), m_isUnscrubbed(m_isAnonymous && !culprit.anonymity) {}

    std::string write(const std::string& zipRemark) && {
        const Symptom symptom = symptomOf(m_result.settings.predicate, m_culprit.failure);
        m_text = fmt::format("# {}: {} {}\n\n{}", judge(), symptom.title, subject(), summary());
        addSection("Expected", symptom.expected + '\n');
        addSection("Observed", observed());
        addSection("What it depends on", dependencies());
        addSection("To reproduce", instructions(zipRemark));
        addSection("Traceback and log", log());
        for (const Model& method : m_methods)
            addSection("Subgraph" + ofMethod(method), subgraph(method.graph()));
        addSection("In the model", inModel());
        addSection("Versions", versions());
        addSection("Notes", markdown::bullets(notes()));
        return std::move(m_text);
    }

private:
    void addSection(std::string_view title, const std::string& body) {
        if (!body.empty())
            m_text += fmt::format("\n## {}\n\n{}", title, body);
    }

    static void addParagraph(std::string& text, const std::string& paragraph) {
        if (!paragraph.empty())
            text += (text.empty() ? "" : "\n") + paragraph;
    }

    std::string scrubbed(std::string_view text) const {
        const std::string shortened = withShortPaths(text, m_isAnonymous);
        return m_isAnonymous ? replaceAll(shortened, m_result.modelName, kProgramFile) : shortened;
    }

    /// The reader sees the script, and not the program whose names stand between backticks in these.
    std::vector<std::string> withScriptsNames(std::vector<std::string> sentences) const {
        Renaming names;
        for (const auto& [name, expression] : m_script.names)
            names.emplace('`' + name + '`', '`' + expression + '`');
        for (std::string& sentence : sentences)
            sentence = replaceWords(sentence, names);
        return sentences;
    }

    std::string judge() const {
        const std::string& name = m_result.judge;
        return name.ends_with(".py") ? markdown::code(fs::path(name).filename().string()) : name;
    }

    std::string ofMethod(const Model& method) const {
        return m_methods.size() > 1 && !m_isUnscrubbed ? " of " + markdown::code(method.program().method)
                                                       : "";
    }

    std::string subject() const {
        const std::vector<std::string>& ops = m_culprit.ops;
        if (ops.empty() || ops.size() > kMaxOperatorsInTitle)
            return countOf(ops.size(), "node");
        std::vector<std::string> names;
        std::ranges::transform(ops, std::back_inserter(names), markdown::code);
        return fmt::to_string(fmt::join(names, ", "));
    }

    std::string summary() const {
        std::string text = fmt::format("fxsleuth cut {} from {} to {}.",
                                       m_isAnonymous ? "a model" : markdown::code(m_result.modelName),
                                       countOf(m_result.modelSize, "node"), m_culprit.nodes.size());
        if (!m_culprit.isFinished && (m_result.wasCancelled || m_result.ranOutOfBudget)) {
            text += fmt::format(" The search {}, so a smaller graph may fail too.",
                                m_result.wasCancelled ? "was cancelled" : "ran out of its budget");
        }
        if (!m_result.settings.pinned.empty())
            text += " Some nodes were pinned, and the fault may not need those.";
        if (m_isUnscrubbed)
            text +=
                " **It ended before anonymizing: the files beside this report hold real weights and names.**";
        return text + '\n';
    }

    std::string observed() const {
        const Failure& failure = m_culprit.failure;
        std::string text = fmt::format("In stage {}{}", markdown::code(failure.stage),
                                       failure.type.empty() ? "" : " (" + markdown::code(failure.type) + ")");
        if (m_isUnscrubbed)
            return text + ".\n";
        text += ":\n\n" + markdown::excerpt(scrubbed(failure.message));
        // A diagnosis speaks of the whole model.
        if (m_culprit.diagnosis && !m_isAnonymous)
            addParagraph(text, markdown::bullets(describe(*m_culprit.diagnosis)));
        if (m_culprit.modelRecovers) {
            addParagraph(text,
                         fmt::format("With PyTorch's results in its place, the rest of the model {}.\n",
                                     *m_culprit.modelRecovers ? "is right"
                                                              : "is still wrong, so it has another fault"));
        }
        return text;
    }

    std::string dependencies() const {
        if (m_isUnscrubbed)
            return {};
        std::string text = markdown::bullets(withScriptsNames(describe(m_culprit.findings)));
        if (m_culprit.findings.passingVariant)
            addParagraph(text, fmt::format("`{}` is the nearest program that passes.\n", kPassingFile));
        return text;
    }

    std::string requirements() const {
        std::vector<std::string> files;
        if (m_script.form != ScriptForm::Readable)
            files.push_back(markdown::code(kProgramFile));
        else if (!m_script.data.empty())
            files.push_back(markdown::code(kDataFile));
        for (const fs::path& file : m_script.userFiles)
            files.push_back(markdown::code(file.filename().string()));
        std::string text = fmt::format("Run `python {}`", kScriptFile);
        if (m_script.form != ScriptForm::Command)
            text += fmt::format(" where {} is installed", judge());
        return text + (files.empty() ? ". It needs no other file."
                                     : fmt::format(", with {} beside it.", fmt::join(files, " and ")));
    }

    std::string instructions(const std::string& zipRemark) const {
        std::string text =
            requirements() + " It exits non-zero while the fault is there, and 0 once it is fixed.\n";
        if (m_script.text.size() <= kMaxScriptLength)
            addParagraph(text, markdown::block(m_script.text, "python"));
        addParagraph(text, m_culprit.replay && !m_isUnscrubbed
                               ? markdown::sentence(scrubbed(m_culprit.replay->description)) + '\n'
                               : "It has not been run in a fresh process.\n");
        if (!m_isUnscrubbed) {
            addParagraph(text, zipRemark.empty() ? fmt::format("`{}` holds all the files.\n", kZipFile)
                                                 : markdown::sentence(zipRemark) + '\n');
        }
        return text;
    }

    /// The script's own traceback has none of our frames in it.
    std::string log() const {
        const auto& replay = m_culprit.replay;
        const bool isReplayed = replay && replay->status == ReplayResult::Status::Reproduced &&
                                replay->form != ScriptForm::Command && !trim(replay->output).empty();
        const std::string_view text = trim(isReplayed ? replay->output : m_culprit.failure.log);
        if (m_isUnscrubbed || text.empty() || text == trim(m_culprit.failure.message))
            return {};
        return markdown::excerpt(scrubbed(text));
    }

    std::string subgraph(const Graph& graph) const {
        const auto picture = mermaidPicture(graph);
        std::string text = picture ? markdown::block(*picture, "mermaid") : "";
        if (!m_script.showsModule && !m_isUnscrubbed)
            addParagraph(text, markdown::excerpt(toText(printGraph(graph))));
        return text;
    }

    std::string sourceLines() const {
        std::string text;
        for (const Model& method : m_methods) {
            for (const Node& node : method.graph().nodes) {
                const std::optional<SourceFrame> frame = userSourceLine(node);
                const std::vector<ModuleFrame> modules = moduleStack(node);
                const bool isInModule = !modules.empty() && !modules.back().path.empty();
                if (frame || isInModule) {
                    text += printable(node.name + (isInModule ? " in " + modules.back().path : "")) +
                            (frame ? ": " + formatSourceLine(*frame) : "") + '\n';
                }
            }
        }
        return text.empty() ? text : markdown::excerpt(scrubbed(text));
    }

    std::string places() const {
        const auto& places = m_culprit.places;
        if (places.size() < 2)
            return {};
        std::string text = fmt::format("The model has this fault in {} places", places.size());
        if (m_culprit.placesTried < places.size()) {
            text += fmt::format(
                ". {} of them failed when tried, and the rest have the same operators, arguments and types",
                m_culprit.placesTried);
        }
        if (m_isAnonymous)
            return text + ".\n";
        std::string list;
        for (size_t i = 0; i < std::min(places.size(), kMaxListedPlaces); ++i)
            list += fmt::format("{}\n", fmt::join(places[i], ", "));
        if (places.size() > kMaxListedPlaces)
            list += fmt::format("and {} more\n", places.size() - kMaxListedPlaces);
        return text + ":\n\n" + markdown::excerpt(list);
    }

    std::string inModel() const {
        std::string text = m_isAnonymous ? "" : sourceLines();
        addParagraph(text, places());
        return text;
    }

    std::string versions() const {
        std::string text;
        for (const auto& [name, version] : m_result.versions)
            text += fmt::format("- {} {}\n", markdown::code(name), markdown::code(version));
        if (const std::string& torch = m_culprit.model.program().torchVersion; !torch.empty())
            text += fmt::format("- exported with `torch` {}\n", markdown::code(torch));
        return text;
    }

    std::vector<std::string> notes() const {
        std::vector<std::string> notes;
        if (m_culprit.anonymity)
            notes = withScriptsNames(describe(*m_culprit.anonymity));
        if (m_result.isFlaky)
            notes.emplace_back(
                "one graph both failed and passed during the search, so the failure may come and go");
        if (const std::string& match = m_result.settings.predicate.match; !match.empty() && !m_isAnonymous)
            notes.push_back("the search kept to failures that match " + match);
        std::vector<std::string> warnings = m_result.warnings;
        if (!m_result.note.empty())
            warnings.insert(warnings.begin(), m_result.note);
        if (m_isAnonymous && !warnings.empty())
            warnings = {fmt::format("the search gave {}, left out here since any may name the model",
                                    countOf(warnings.size(), "warning"))};
        notes.insert(notes.end(), warnings.begin(), warnings.end());
        return notes;
    }

    const HuntResult& m_result;
    const Culprit& m_culprit;
    const Script& m_script;
    std::vector<Model> m_methods;
    bool m_isAnonymous;
    /// The culprit should have been anonymized and was not, so no text of its own may be shown.
    bool m_isUnscrubbed;
    std::string m_text;
};

} // namespace

std::string reportMarkdown(const HuntResult& result, const Culprit& culprit, const Script& script,
                           const std::string& zipRemark) {
    return Report(result, culprit, script).write(zipRemark);
}

} // namespace fxsleuth::minifier
