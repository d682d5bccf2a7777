#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/stages.h"
#include "minifier/shrink/tensor_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace fxsleuth::minifier {
namespace {

/// More would not be read, however short each is.
constexpr int64_t kMaxRoundedElements = 1024;
/// A prime, so that the pattern does not repeat along an axis.
constexpr int64_t kPatternLength = 1009;
/// Each candidate holds its new data in memory.
constexpr size_t kMaxBytes = size_t{256} << 20;

using Names = std::vector<std::string>;

/// Whole numbers, or tenths if the tensor stays within 1, with its signs. They repeat as late as they can,
/// since ties would be a new way to differ.
Tensor withSmallNumbers(const Tensor& tensor, size_t seed) {
    const std::vector<double> sample = sampleValues(tensor);
    const bool isFraction = std::ranges::all_of(sample, [](double value) { return std::abs(value) <= 1; });
    std::vector<double> choices;
    for (const int sign : {1, -1}) {
        if (std::ranges::any_of(sample, [&](double value) { return value * sign > 0; })) {
            for (int digit = 1; digit <= 9; ++digit)
                choices.push_back(sign * digit / (isFraction && !isDiscrete(tensor.dtype()) ? 10.0 : 1.0));
        }
    }
    if (choices.empty())
        choices.push_back(0);
    std::mt19937 random(seed);
    std::vector<double> values;
    while (std::ssize(values) < kPatternLength) {
        for (size_t i = choices.size(); i > 1; --i)
            std::swap(choices[i - 1], choices[random() % i]);
        values.insert(values.end(), choices.begin(), choices.end());
    }
    values.resize(kPatternLength);
    return withValues(tensor, values);
}

/// Short numbers land right on such a node's steps, where a converter may fairly go either way.
bool hasSteps(const Node& node) {
    const std::string_view op = shortOperatorName(node.op);
    return std::ranges::any_of(
        std::array{"quantize", "fake_quantize", "round", "floor", "ceil", "trunc", "fmod", "remainder"},
        [&](std::string_view stem) { return op.starts_with(stem); });
}

class ValueSimplifier {
public:
    ValueSimplifier(Lab& lab, Findings& findings)
        : m_lab(lab), m_findings(findings), m_indices(findIndices(lab.program().graph)) {}

    void run() {
        Names names = tensorInputs(m_lab.program());
        std::erase_if(names, [&](const std::string& name) {
            return dataOf(name).count() == 0 || dataOf(name).storage().size() > kMaxBytes;
        });
        // A loop may never end on other values.
        if (std::ranges::count(m_lab.program().graph.nodes, "higher_order.while_loop", &Node::op) > 0)
            return round(names, 2);
        if (m_lab.isAboutNumbers() && std::ranges::any_of(m_lab.program().graph.nodes, hasSteps))
            return;
        // Ones hide most wrong numbers, so there they would prove nothing.
        if (!m_lab.isAboutNumbers() && replace(names, Style::Ones) == Lab::Result::Fails)
            return;
        Names needed;
        offerInHalves(firstNumbers(names.size()), [&](const std::vector<size_t>& group) {
            Names members;
            for (const size_t item : group)
                members.push_back(names[item]);
            const Lab::Result result = replace(members, Style::SmallNumbers);
            if (result != Lab::Result::Fails && members.size() == 1)
                needed.push_back(members[0]);
            return result == Lab::Result::Fails;
        });
        round(needed, 2);
    }

private:
    enum class Style { Ones, SmallNumbers };

    const Tensor& dataOf(const std::string& name) const { return *findData(m_lab.program(), name); }

    Tensor simplified(const std::string& name, Style style, size_t seed) const {
        const Tensor& data = dataOf(name);
        if (m_indices.contains(name))
            return withValues(data, {0});
        return style == Style::Ones || data.dtype() == DType::Bool ? withValues(data, {1})
                                                                   : withSmallNumbers(data, seed);
    }

    std::string describeChange(const Names& names, Style style) const {
        std::map<std::string_view, Names> byContents;
        for (const std::string& name : names) {
            const bool isMask = dataOf(name).dtype() == DType::Bool;
            const std::string_view numbers = style == Style::Ones ? "ones" : "small made-up numbers";
            byContents[m_indices.contains(name) ? "zeros" : isMask ? "only True" : numbers].push_back(name);
        }
        std::string change;
        for (const auto& [contents, group] : byContents)
            change +=
                fmt::format("{} {} in {}", change.empty() ? "with" : ", and", contents, listNames(group));
        return change;
    }

    /// Equal indices would make the order of writes matter, or hide which row is read.
    bool keepsValues(const std::string& name) const {
        return m_lab.isAboutNumbers() && m_indices.contains(name);
    }

    Lab::Result replace(Names names, Style style) {
        const bool isAlone = names.size() == 1;
        std::erase_if(names, [&](const std::string& name) { return keepsValues(name); });
        if (names.empty())
            return Lab::Result::Fails;
        if (!m_lab.hasTrials())
            return Lab::Result::Unclear;
        Program program = m_lab.program();
        const Names inputs = tensorInputs(program);
        bool isChanged = false;
        for (const std::string& name : names) {
            const Tensor data = simplified(name, style, std::ranges::find(inputs, name) - inputs.begin());
            isChanged = isChanged || !haveSameElements(data, dataOf(name));
            setData(program, name, data);
        }
        if (!isChanged)
            return Lab::Result::Fails;
        if (!m_lab.acceptsData(program))
            return Lab::Result::Unclear;
        const std::string change = describeChange(names, style);
        const Model model = m_lab.store(std::move(program));
        const Lab::Result result = m_lab.test(model, "simplify values", true);
        if (result == Lab::Result::Fails) {
            m_findings.madeUp.insert(names.begin(), names.end());
            m_findings.noteFailure(Findings::Factor::Values, change);
        } else if (result == Lab::Result::Passes && isAlone && style == Style::SmallNumbers) {
            m_findings.notePass(Findings::Factor::Values, change, model);
        }
        return result;
    }

    void round(const Names& names, int digits) {
        Program program = m_lab.program();
        bool isChanged = false;
        for (const std::string& name : names) {
            const Tensor& data = dataOf(name);
            if (isDiscrete(data.dtype()) || data.count() > kMaxRoundedElements)
                continue;
            std::vector<double> values = data.toDoubles();
            for (double& value : values)
                value = roundToDigits(value, digits);
            const Tensor rounded = withValues(data, values);
            isChanged = isChanged || !haveSameElements(rounded, data);
            setData(program, name, rounded);
        }
        if (isChanged && m_lab.hasTrials() && m_lab.acceptsData(program))
            m_lab.test(m_lab.store(std::move(program)), "simplify values", true);
    }

    Lab& m_lab;
    Findings& m_findings;
    std::set<std::string> m_indices;
};

} // namespace

void simplifyValues(Lab& lab, Findings& findings) {
    ValueSimplifier(lab, findings).run();
}

} // namespace fxsleuth::minifier
