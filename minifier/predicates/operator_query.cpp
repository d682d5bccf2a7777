#include "minifier/predicates/operator_query.h"

#include "core/support/edit_distance.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kSuggestions = 5;

std::string normalised(std::string_view name) {
    constexpr std::string_view kPythonPrefix = "torch.ops.";
    if (name.starts_with(kPythonPrefix))
        name.remove_prefix(kPythonPrefix.size());
    std::string text = replaceAll(name, "::", ".");
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
    return text;
}

/// With and without the namespace and the overload.
std::array<std::string, 4> spellingsOf(std::string_view op) {
    const std::string full = normalised(op);
    const size_t start = full.find('.') + 1;
    const std::string withoutOverload = full.substr(0, full.find('.', start));
    return {full, full.substr(start), withoutOverload, withoutOverload.substr(start)};
}

} // namespace

OperatorQuery::OperatorQuery(std::string name) : m_name(std::move(name)), m_normalName(normalised(m_name)) {
    if (m_normalName.empty())
        throw Error("the predicate names no operator; give one, as in op=aten.add.Tensor");
}

bool OperatorQuery::matches(std::string_view op) const {
    return std::ranges::count(spellingsOf(op), m_normalName) > 0;
}

std::string OperatorQuery::describeAbsence(const std::set<std::string>& operators) const {
    if (operators.empty())
        return "has no operators";
    std::vector<std::tuple<bool, size_t, std::string_view>> ranking;
    for (const std::string& op : operators) {
        size_t distance = std::numeric_limits<size_t>::max();
        for (const std::string& spelling : spellingsOf(op))
            distance = std::min(distance, editDistance(m_normalName, spelling));
        ranking.emplace_back(normalised(op).find(m_normalName) == std::string::npos, distance, op);
    }
    std::ranges::sort(ranking);
    ranking.resize(std::min(ranking.size(), kSuggestions));
    std::vector<std::string_view> nearest;
    nearest.reserve(ranking.size());
    for (const auto& [isUnrelated, distance, op] : ranking)
        nearest.push_back(op);
    return printable(
        fmt::format("has no operator {}; nearest by name: {}", m_name, fmt::join(nearest, ", ")));
}

} // namespace fxsleuth::minifier
