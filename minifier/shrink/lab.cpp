#include "minifier/shrink/lab.h"

#include "core/graph/example_inputs.h"
#include "core/tensor/compare.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/tensor_edits.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <numeric>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kEffortOfRun = size_t{4} << 20;
/// An error of this share of the largest expected value is plain at any precision.
constexpr double kPlainError = 0.05;

std::optional<double> numberAfter(std::string_view text, std::string_view label) {
    const size_t at = text.find(label);
    double number = 0;
    if (at == std::string_view::npos ||
        std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

std::optional<double> relativeError(const Failure& failure) {
    const auto error = numberAfter(failure.message, "largest error ");
    const auto expected = numberAfter(failure.message, "largest expected value ");
    return error && expected && *expected > 0 ? std::optional(*error / *expected) : std::nullopt;
}

} // namespace

Lab::Lab(Workpiece& workpiece)
    : m_workpiece(workpiece), m_first(workpiece.model()), m_firstFailure(workpiece.failure()) {}

bool Lab::isAboutNumbers() const {
    return m_firstFailure.kind == Failure::Kind::Mismatch && m_firstFailure.type != nameOf(Difference::Shape);
}

bool Lab::canEdit() {
    return m_first.allMethods().size() == 1 && !m_first.program().convention && baseline().has_value();
}

Lab::Oddities Lab::odditiesOf(const Program& program, const Recording& recording) {
    Oddities oddities{.isAllZero = true};
    for (const std::string& input : tensorInputs(program))
        oddities.writesInput |= recording.storages.at(recording.tensors.at(input).storage).size() > 1;
    for (const Output& output : program.graph.outputs) {
        output.value.forEachValue([&](const std::string& name) {
            if (!recording.tensors.contains(name))
                return;
            const Datum result = recording.valueAt(name, program.graph.nodes.size());
            for (const double value : sampleValues(std::get<Tensor>(result))) {
                oddities.isNonFinite |= !std::isfinite(value);
                oddities.isAllZero &= value == 0;
            }
        });
    }
    return oddities;
}

const std::optional<Lab::Oddities>& Lab::baseline() {
    if (!std::exchange(m_hasRunFirst, true) && m_first.canRun()) {
        try {
            m_baseline = odditiesOf(m_first.program(), m_workpiece.record(m_first));
        } catch (const ReferenceError&) {
            m_baseline.reset();
        }
    }
    return m_baseline;
}

bool Lab::isOdd(const Program& program, const Recording& recording) {
    const Oddities now = odditiesOf(program, recording);
    const Oddities first = baseline().value_or(Oddities());
    return (now.writesInput && !first.writesInput) || (now.isNonFinite && !first.isNonFinite) ||
           (isAboutNumbers() && now.isAllZero && !first.isAllZero);
}

std::optional<Recording> Lab::run(const Program& program) {
    m_effort += kEffortOfRun;
    try {
        requireMatchingInputs(program, *program.exampleInputs);
    } catch (const Error&) {
        return std::nullopt;
    }
    for (const std::string& input : tensorInputs(program))
        m_effort += findData(program, input)->storage().size();
    try {
        Recording recording = m_workpiece.record(store(program));
        for (const auto& versions : recording.storages)
            m_effort += versions.empty() ? 0 : versions.back().contents.size();
        return recording;
    } catch (const ReferenceError&) {
        return std::nullopt;
    }
}

std::optional<Program> Lab::vet(Program program) {
    const auto recording = run(program);
    if (!recording || isOdd(program, *recording) ||
        !retype(program, *recording, std::bind_front(&Lab::run, this)))
        return std::nullopt;
    return program;
}

bool Lab::acceptsData(const Program& program) {
    if (!baseline())
        return true;
    const auto recording = run(program);
    return recording && !isOdd(program, *recording);
}

bool Lab::showsFault(const Trial& trial) const {
    if (trial.outcome != Outcome::SameFailure || !trial.failure)
        return false;
    if (m_firstFailure.kind != Failure::Kind::Mismatch)
        return true;
    const auto first = relativeError(m_firstFailure);
    const auto now = relativeError(*trial.failure);
    return trial.failure->type == m_firstFailure.type &&
           (!first || !now || *now >= std::min(*first / 2, kPlainError));
}

Lab::Result Lab::test(const Model& candidate, std::string_view pass, bool keeps) {
    if (!hasTrials())
        return Result::Unclear;
    --m_trialsLeft;
    const Trial trial = m_workpiece.probe(candidate, pass);
    if (!showsFault(trial))
        return trial.outcome == Outcome::Pass ? Result::Passes : Result::Unclear;
    if (keeps)
        m_workpiece.replace(candidate, *trial.failure);
    return Result::Fails;
}

void offerInHalves(const std::vector<size_t>& items,
                   const std::function<bool(const std::vector<size_t>&)>& accepts) {
    for (std::deque<std::vector<size_t>> groups{items}; !groups.empty(); groups.pop_front()) {
        const std::vector<size_t>& group = groups.front();
        if (group.empty() || accepts(group) || group.size() == 1)
            continue;
        const auto middle = group.begin() + std::ssize(group) / 2;
        groups.emplace_back(group.begin(), middle);
        groups.emplace_back(middle, group.end());
    }
}

std::vector<size_t> firstNumbers(size_t count) {
    std::vector<size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace fxsleuth::minifier
