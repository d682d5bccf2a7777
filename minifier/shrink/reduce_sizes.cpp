#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/resize.h"
#include "minifier/shrink/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

/// For finding valid sizes: about a thousand runs of a small program, or a few of a huge one.
constexpr size_t kMaxEffort = size_t{4} << 30;
constexpr int kRounds = 3;
constexpr int kThresholdTrials = 5;

using Group = std::vector<size_t>;
/// Whether a variable that began at `original` may take the size.
using SizeFilter = std::function<bool(int64_t size, int64_t original)>;

bool isAnySize(int64_t /*size*/, int64_t /*original*/) {
    return true;
}

/// Leaves an inside to each axis, and odd sizes odd.
bool isRoomy(int64_t size, int64_t original) {
    return size >= 4 && size % 2 == original % 2;
}

class SizeSearch {
public:
    SizeSearch(Lab& lab, Findings& findings)
        : m_lab(lab), m_findings(findings), m_first(lab.program()), m_classes(m_first) {
        for (const SizeClasses::Variable& variable : m_classes.variables())
            m_plan.push_back(variable.original);
    }

    void run() {
        Group all = firstNumbers(m_plan.size());
        std::ranges::stable_sort(all, std::greater(), [&](size_t i) { return m_plan[i]; });
        const SizePlan smallest = lowered(all, isAnySize);
        if (tryPlan(smallest))
            return;
        if (m_lab.isAboutNumbers()) {
            m_sampling = Sampling::Extreme;
            if (tryPlan(smallest))
                return;
        }
        tryPlan(lowered(all, isRoomy));
        Group needed;
        offerInHalves(all, [&](const Group& group) {
            const bool isDone = !m_lab.hasTrials() || tryPlan(lowered(group, isAnySize));
            if (!isDone && group.size() == 1)
                needed.push_back(group[0]);
            return isDone;
        });
        for (const size_t variable : needed)
            findThreshold(variable);
    }

private:
    bool isValid(const SizePlan& plan) {
        if (!m_validity.contains(plan) && m_lab.effort() > kMaxEffort)
            return false;
        if (!m_validity.contains(plan))
            m_validity[plan] = resize(m_first, m_classes, plan, Sampling::Spread, m_lab).has_value();
        return m_validity[plan];
    }

    /// Rising, and below the size that it has in the plan.
    Shape choicesFor(size_t variable, const SizePlan& plan, const SizeFilter& allows) const {
        const SizeClasses::Variable& range = m_classes.variables()[variable];
        std::set<int64_t> sizes{2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 24, 32, 48, 64, range.least};
        for (const int64_t divisor : {2, 3, 4, 8, 16})
            sizes.insert(range.original / divisor);
        Shape choices;
        std::ranges::copy_if(sizes, std::back_inserter(choices), [&](int64_t size) {
            return size >= range.least && size < plan[variable] && allows(size, range.original);
        });
        return choices;
    }

    /// Lowers all at once, since some sizes are valid only together, and since later runs are then cheap.
    SizePlan loweredTogether(const Group& group, const SizeFilter& allows) {
        const auto planWith = [&](const std::function<int64_t(size_t)>& sizeOf) {
            SizePlan plan = m_plan;
            for (const size_t variable : group)
                plan[variable] = sizeOf(variable);
            return plan;
        };
        for (const int64_t least : {2, 4, 8, 16}) {
            const SizePlan plan = planWith([&](size_t variable) {
                const Shape choices = choicesFor(variable, m_plan, allows);
                const auto size = std::ranges::lower_bound(choices, least);
                return size == choices.end() ? m_plan[variable] : *size;
            });
            if (plan != m_plan && isValid(plan))
                return plan;
        }
        for (const int64_t divisor : {32, 16, 8, 4, 2}) {
            const SizePlan plan = planWith([&](size_t variable) {
                const SizeClasses::Variable& range = m_classes.variables()[variable];
                const int64_t size = m_plan[variable] / divisor;
                const bool fits = m_plan[variable] % divisor == 0 && size >= range.least;
                return fits && allows(size, range.original) ? size : m_plan[variable];
            });
            if (plan != m_plan && isValid(plan))
                return plan;
        }
        return m_plan;
    }

    /// The smallest valid plan that can be found by changing only this group.
    SizePlan lowered(const Group& group, const SizeFilter& allows) {
        SizePlan plan = group.size() > 1 ? loweredTogether(group, allows) : m_plan;
        for (int round = 0; round < kRounds; ++round) {
            for (const size_t variable : group) {
                SizePlan next = plan;
                for (const int64_t size : choicesFor(variable, plan, allows)) {
                    next[variable] = size;
                    if (isValid(next)) {
                        plan = next;
                        break;
                    }
                }
            }
            lowerMultiples(group, allows, plan);
        }
        return plan;
    }

    /// Divides a size together with one of its multiples, as a width and its fused query, key and value.
    void lowerMultiples(const Group& group, const SizeFilter& allows, SizePlan& plan) {
        const auto divide = [&](SizePlan& next, size_t variable, int64_t divisor) {
            const SizeClasses::Variable& range = m_classes.variables()[variable];
            next[variable] /= divisor;
            return plan[variable] % divisor == 0 && next[variable] >= range.least &&
                   allows(next[variable], range.original);
        };
        for (const size_t size : group) {
            for (const size_t multiple : group) {
                for (const int64_t divisor : {8, 4, 3, 2}) {
                    SizePlan next = plan;
                    if (size != multiple && divide(next, size, divisor) && divide(next, multiple, divisor) &&
                        plan[multiple] % plan[size] == 0 && isValid(next))
                        plan = next;
                }
            }
        }
    }

    /// Whether the workpiece has those sizes afterwards.
    bool tryPlan(const SizePlan& plan) {
        if (plan == m_plan)
            return true;
        if (!m_lab.hasTrials() || !m_tried.emplace(plan, m_sampling).second)
            return false;
        auto program = resize(m_first, m_classes, plan, m_sampling, m_lab);
        if (!program)
            return false;
        const Model model = m_lab.store(std::move(*program));
        const Lab::Result result = m_lab.test(model, "shrink sizes", true);
        if (result == Lab::Result::Passes)
            m_passing.insert_or_assign(plan, model);
        if (result != Lab::Result::Fails)
            return false;
        m_plan = plan;
        m_findings.resized = changesBetween(m_first, model.program());
        return true;
    }

    static std::vector<Findings::Resize> changesBetween(const Program& from, const Program& to) {
        std::vector<Findings::Resize> changes;
        for (const std::string& input : tensorInputs(from)) {
            if (const Shape& shape = findData(to, input)->shape(); shape != findData(from, input)->shape())
                changes.push_back({input, findData(from, input)->shape(), shape});
        }
        return changes;
    }

    /// The valid size between the two that is nearest to their geometric mean.
    std::optional<SizePlan> planBetween(size_t variable, int64_t low, int64_t high) {
        const auto middle = static_cast<int64_t>(std::round(std::sqrt(low) * std::sqrt(high)));
        Shape sizes = choicesFor(variable, m_plan, isAnySize);
        sizes.insert(sizes.end(), {middle, middle - middle % 2, middle - middle % 8});
        std::ranges::stable_sort(sizes, {}, [&](int64_t size) { return std::abs(size - middle); });
        SizePlan plan = m_plan;
        for (const int64_t size : sizes) {
            plan[variable] = size;
            if (size > low && size < high && isValid(plan))
                return plan;
        }
        return std::nullopt;
    }

    void findThreshold(size_t variable) {
        SizePlan below = lowered({variable}, isAnySize);
        if (tryPlan(below))
            return;
        for (int trial = 0; trial < kThresholdTrials && m_lab.hasTrials(); ++trial) {
            const auto plan = planBetween(variable, below[variable], m_plan[variable]);
            if (!plan)
                break;
            if (!tryPlan(*plan))
                below = *plan;
        }
        notePassingSize(variable);
    }

    /// Tells of the largest size at which the variable alone made the failure go.
    void notePassingSize(size_t variable) {
        for (const auto& [passing, model] : std::views::reverse(m_passing)) {
            SizePlan plan = passing;
            if (std::exchange(plan[variable], m_plan[variable]) >= m_plan[variable] || plan != m_plan)
                continue;
            const auto changes = changesBetween(m_lab.program(), model.program());
            const std::string change =
                changes.empty() ? fmt::format("with the size {} among the arguments lowered to {}",
                                              m_plan[variable], passing[variable])
                                : fmt::format("with `{}` of shape {} in place of {}{}", changes[0].input,
                                              formatShape(changes[0].to), formatShape(changes[0].from),
                                              changes.size() > 1 ? ", and other inputs to match" : "");
            m_findings.notePass(Findings::Factor::Size, change, model);
            return;
        }
    }

    Lab& m_lab;
    Findings& m_findings;
    /// Every plan is applied to this one, so that a size always gets the same elements.
    const Program m_first;
    const SizeClasses m_classes;
    /// The workpiece's.
    SizePlan m_plan;
    Sampling m_sampling = Sampling::Spread;
    std::map<SizePlan, bool> m_validity;
    std::set<std::pair<SizePlan, Sampling>> m_tried;
    std::map<SizePlan, Model> m_passing;
};

} // namespace

void reduceSizes(Lab& lab, Findings& findings) {
    SizeSearch(lab, findings).run();
}

} // namespace fxsleuth::minifier
