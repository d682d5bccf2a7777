#include "core/graph/operator_families.h"
#include "core/support/text.h"
#include "minifier/shrink/lab.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/scrub.h"
#include "minifier/shrink/shrink.h"
#include "minifier/shrink/synthetic.h"
#include "minifier/shrink/tensor_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr int kMaxTrials = 24;
/// A few elements may miss the fault by chance, so a tensor gets several draws before its values must stay.
constexpr int kDraws = 2;

/// One for each method.
using Programs = std::vector<Program>;

enum class Stripping { Everything, Metadata, Nothing };

/// A name that cannot be taken for a word of a message.
bool isDistinctive(std::string_view word) {
    return word.size() > 8 || std::ranges::any_of(word, [](char c) { return c < 'a' || c > 'z'; });
}

/// Replaces the names that stand between backticks.
std::string renamedIn(std::string_view change, const Renaming& names) {
    std::string result;
    bool isName = false;
    for (const std::string_view part : split(change, '`')) {
        const auto found = names.find(part);
        result +=
            !isName ? std::string(part) : fmt::format("`{}`", found != names.end() ? found->second : "?");
        isName = !isName;
    }
    return result;
}

/// The workpiece holds a stripped program from the first step on, and the report says what is still real, so
/// that a hunt which ends early gives nothing away in silence.
class Anonymizer {
public:
    Anonymizer(Workpiece& workpiece, Findings& findings, Anonymity& anonymity)
        : m_workpiece(workpiece), m_lab(workpiece), m_findings(findings), m_anonymity(anonymity),
          m_firstFindings(findings), m_firstFailure(workpiece.failure()) {
        std::set<std::string> operators;
        for (const Model& method : workpiece.model().allMethods()) {
            const Program& program = method.program();
            m_first.push_back(program);
            withoutNames(program, m_names);
            m_sourceWords.merge(sourceWordsOf(program.graph));
            operators.merge(customOperatorsOf(program.graph));
            for (const std::string& input : tensorInputs(program)) {
                if (!findings.madeUp.contains(input))
                    m_real.emplace(m_first.size() - 1, input);
            }
        }
        for (size_t method = 0; m_first.size() > 1 && method < m_first.size(); ++method)
            m_methods.emplace(m_first[method].method, methodName(method));
        m_current = m_first;
        anonymity.customOperators.assign(operators.begin(), operators.end());
    }

    void run() {
        m_anonymity.isRechecked = false;
        publish(build(m_current), renamedFailure());
        const std::vector<Slot> slots(m_real.begin(), m_real.end());
        const bool isDone = trySynthetic(slots, 0);
        // A judge that no longer fails on the real program is no reason to give that away.
        if (!m_anonymity.isRechecked && !findStripping()) {
            runUnchecked();
            return;
        }
        if (!isDone) {
            offerInHalves(firstNumbers(slots.size()), [&](const std::vector<size_t>& items) {
                std::vector<Slot> group;
                group.reserve(items.size());
                for (const size_t item : items)
                    group.push_back(slots[item]);
                bool isAccepted = trySynthetic(group, 0);
                for (int draw = 1; !isAccepted && group.size() == 1 && draw < kDraws; ++draw)
                    isAccepted = trySynthetic(group, draw);
                return isAccepted;
            });
        }
        restoreVariant();
    }

    void runUnchecked() {
        m_anonymity.isRechecked = false;
        m_stripping = Stripping::Everything;
        for (const auto& [method, input] : std::exchange(m_real, {}))
            setData(m_current[method], input, synthetic(m_first[method], input, 0));
        publish(build(m_current), renamedFailure());
    }

private:
    /// A method and one of its inputs, by its first name.
    using Slot = std::pair<size_t, std::string>;

    bool renames() const { return m_stripping == Stripping::Everything; }
    static std::string methodName(size_t method) { return fmt::format("method_{}", method + 1); }
    std::string nameOf(const std::string& name) const {
        const auto found = m_names.find(name);
        return renames() && found != m_names.end() ? found->second : name;
    }

    Program stripped(Program program) {
        if (std::ranges::none_of(program.graph.nodes, readsWholeStorage)) {
            for (const std::string& input : tensorInputs(program))
                setData(program, input, withoutHiddenValues(*findData(program, input)));
        }
        if (m_stripping == Stripping::Nothing)
            return program;
        return renames() ? withoutNames(std::move(program), m_names) : withoutMetadata(std::move(program));
    }

    Model build(const Programs& programs) {
        std::vector<Model> methods;
        for (const Program& method : programs) {
            Program program = stripped(method);
            if (programs.size() > 1 && renames())
                program.method = methodName(methods.size());
            methods.push_back(m_workpiece.store(std::move(program)));
        }
        return methods.front().withOtherMethods({methods.begin() + 1, methods.end()});
    }

    /// The first failure as the renamed program should show it.
    Failure renamedFailure() const {
        Renaming words = m_names;
        words.insert(m_methods.begin(), m_methods.end());
        words.insert(m_sourceWords.begin(), m_sourceWords.end());
        Failure failure = scrubbed(m_firstFailure, words);
        for (std::string& node : failure.nodes)
            node = nameOf(node);
        failure.method = replaceWords(failure.method, m_methods);
        return failure;
    }

    /// The judge saw no name that was stripped, but a script or a warm worker may know them all the same.
    Failure cleaned(const Failure& failure) const {
        Renaming words = m_stripping == Stripping::Nothing ? Renaming() : m_sourceWords;
        if (renames()) {
            words.insert(m_names.begin(), m_names.end());
            words.insert(m_methods.begin(), m_methods.end());
        }
        std::erase_if(words, [](const auto& entry) { return !isDistinctive(entry.first); });
        for (const auto& [name, replacement] : m_names)
            words.erase(replacement);
        for (const Program& program : m_first) {
            for (const Node& node : program.graph.nodes) {
                words.erase(std::string(shortOperatorName(node.op)));
                for (const NamedArgument& argument : node.arguments)
                    words.erase(argument.name);
            }
        }
        return scrubbed(failure, words);
    }

    void publish(const Model& model, const Failure& failure) {
        m_workpiece.replace(model, failure);
        m_anonymity.keepsNames = !renames();
        m_anonymity.keepsSourceLines = m_stripping == Stripping::Nothing;
        m_anonymity.realValuesKept.clear();
        for (const auto& [method, input] : m_real)
            m_anonymity.realValuesKept.push_back(nameOf(input));
        // Without the variant, which is not yet stripped, and without the sizes that the model had.
        m_findings = {.facts = m_firstFindings.facts};
        for (Findings::Fact& fact : m_findings.facts)
            fact.change = renames() ? renamedIn(fact.change, m_names) : fact.change;
    }

    /// A signature leaves out only the names that it knows, and it may not know the new ones.
    bool isRenamedFailure(const Trial& trial) const {
        if (!renames() || trial.outcome != Outcome::OtherFailure || !trial.failure)
            return false;
        const Failure& failure = *trial.failure;
        // Either side may name a value by a word that the other uses as a word.
        Renaming blanks;
        for (const auto& [name, replacement] : m_names)
            blanks.insert({{name, ""}, {replacement, ""}});
        const auto gist = [&](const Failure& one) {
            return replaceWords(withoutPaths(firstLine(one.message)), blanks);
        };
        return failure.kind == m_firstFailure.kind && failure.stage == m_firstFailure.stage &&
               failure.type == m_firstFailure.type && failure.op == m_firstFailure.op &&
               gist(failure) == gist(m_firstFailure);
    }

    /// Makes them current if they fail as before, with `gone` no longer real.
    bool tryPrograms(const Programs& programs, const std::vector<Slot>& gone) {
        ++m_trials;
        const Model model = build(programs);
        const Trial trial = m_workpiece.probe(model, "anonymize");
        if (!m_lab.showsFault(trial) && !isRenamedFailure(trial))
            return false;
        m_current = programs;
        for (const Slot& slot : gone)
            m_real.erase(slot);
        m_anonymity.isRechecked = true;
        publish(model, cleaned(*trial.failure));
        return true;
    }

    static Tensor synthetic(const Program& program, const std::string& input, int draw) {
        const std::vector<std::string> inputs = tensorInputs(program);
        const size_t seed = (std::ranges::find(inputs, input) - inputs.begin()) * kDraws + draw;
        return synthesise(*findData(program, input), findIndices(program.graph).contains(input), seed);
    }

    bool trySynthetic(const std::vector<Slot>& group, int draw) {
        if (m_trials >= kMaxTrials || !m_tried.emplace(group, draw, m_stripping).second)
            return false;
        Programs programs = m_current;
        for (const auto& [method, input] : group)
            setData(programs[method], input, synthetic(m_first[method], input, draw));
        const bool isValid = group.empty() || programs.size() > 1 || m_lab.acceptsData(programs[0]);
        return isValid && tryPrograms(programs, group);
    }

    /// Strips as much as the failure allows, with the real values. False if it is gone even with nothing
    /// stripped.
    bool findStripping() {
        return std::ranges::any_of(std::array{Stripping::Everything, Stripping::Metadata, Stripping::Nothing},
                                   [&](Stripping stripping) {
                                       m_stripping = stripping;
                                       return m_tried.emplace(std::vector<Slot>(), 0, stripping).second &&
                                              tryPrograms(m_current, {});
                                   });
    }

    /// The passing variant takes the culprit's new data where it had the same, and must pass once more.
    void restoreVariant() {
        if (!m_firstFindings.passingVariant)
            return;
        Findings::Variant variant = *m_firstFindings.passingVariant;
        const Program& first = variant.model.program();
        Program program = first;
        for (const std::string& input : tensorInputs(first)) {
            const Tensor& data = *findData(first, input);
            const Tensor* culprits = findData(m_first[0], input);
            if (culprits == nullptr || !haveSameElements(*culprits, data))
                setData(program, input, synthetic(first, input, 0));
            else if (const Tensor& now = *findData(m_current[0], input); now.strides() == data.strides())
                setData(program, input, now);
            else
                setData(program, input, now.contiguous());
        }
        if (!m_lab.acceptsData(program))
            return;
        variant.model = m_workpiece.store(stripped(std::move(program)));
        variant.change = renames() ? renamedIn(variant.change, m_names) : variant.change;
        if (m_workpiece.probe(variant.model, "anonymize").outcome == Outcome::Pass)
            m_findings.passingVariant = std::move(variant);
    }

    Workpiece& m_workpiece;
    Lab m_lab;
    Findings& m_findings;
    Anonymity& m_anonymity;
    const Findings m_firstFindings;
    const Failure m_firstFailure;
    /// Both under the model's own names.
    Programs m_first;
    Programs m_current;
    std::set<Slot> m_real;
    Renaming m_names;
    Renaming m_methods;
    Renaming m_sourceWords;
    Stripping m_stripping = Stripping::Everything;
    std::set<std::tuple<std::vector<Slot>, int, Stripping>> m_tried;
    int m_trials = 0;
};

} // namespace

void anonymize(Workpiece& workpiece, Findings& findings, Anonymity& anonymity) {
    Anonymizer(workpiece, findings, anonymity).run();
}

void anonymizeWithoutTrials(Workpiece& workpiece, Findings& findings, Anonymity& anonymity) {
    Anonymizer(workpiece, findings, anonymity).runUnchecked();
}

} // namespace fxsleuth::minifier
