#include "app/cli/hunt_options.h"

#include "core/support/text.h"

#include <charconv>

namespace fxsleuth::cli {
namespace {

using Kind = minifier::PredicateSettings::Kind;

constexpr std::array kNamedKinds{Kind::Auto, Kind::Convert, Kind::Run,        Kind::Mismatch,
                                 Kind::Op,   Kind::Emits,   Kind::Undelegated};
constexpr std::array kSecondsInUnit{std::pair{'s', 1}, std::pair{'m', 60}, std::pair{'h', 3600}};
// Keeps a deadline within the clock's range.
constexpr Seconds kLongestBudget = std::chrono::years(100);
constexpr std::pair kSmallestWindow{640, 480};
constexpr int kLongestWindowSide = 8192;

template <typename Number>
std::optional<Number> positiveNumber(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || !std::isfinite(number) || number <= 0)
        return std::nullopt;
    return number;
}

std::optional<Seconds> duration(std::string_view text) {
    for (const auto& [unit, seconds] : kSecondsInUnit) {
        if (!text.ends_with(unit))
            continue;
        if (const auto number = positiveNumber<double>(text.substr(0, text.size() - 1)))
            return std::min(Seconds(*number * seconds), kLongestBudget);
    }
    return std::nullopt;
}

} // namespace

void readPredicate(std::string_view value, minifier::PredicateSettings& predicate) {
    const size_t equals = value.find('=');
    const std::string_view name = value.substr(0, equals);
    const auto* kind = std::ranges::find(kNamedKinds, name, [](Kind each) { return nameOf(each); });
    const bool takesOperator = kind != kNamedKinds.end() && (*kind == Kind::Op || *kind == Kind::Emits);
    if (kind == kNamedKinds.end() || (!takesOperator && equals != std::string_view::npos))
        throw Error("--predicate takes {}, not {}", kPredicateChoices, printable(value));
    predicate.kind = *kind;
    predicate.operatorName = equals == std::string_view::npos ? "" : trim(value.substr(equals + 1));
    if (takesOperator && predicate.operatorName.empty()) {
        throw Error("--predicate {0} needs an operator, as in {0}={1}", name,
                    *kind == Kind::Op ? "aten.add.Tensor" : "TRANSPOSE");
    }
}

void readBudget(const std::string& value, minifier::Budget& budget) {
    const std::optional<int> trials = positiveNumber<int>(value);
    const std::optional<Seconds> time = duration(value);
    if (!trials && !time) {
        throw Error("--budget takes a number of trials, or a time such as 90s, 10m or 2h, above 0; not {}",
                    printable(value));
    }
    if (trials ? budget.trials.has_value() : budget.time.has_value())
        throw Error("--budget gives {} twice; keep one", trials ? "a number of trials" : "a time");
    if (trials)
        budget.trials = trials;
    else
        budget.time = time;
}

int readCount(std::string_view option, std::string_view value) {
    if (const auto count = positiveNumber<int>(value))
        return *count;
    throw Error("{} takes a whole number from 1 up, not {}", option, printable(value));
}

std::pair<int, int> readWindowSize(std::string_view value) {
    const size_t cross = value.find('x');
    const int width = positiveNumber<int>(value.substr(0, cross)).value_or(0);
    const int height =
        cross == std::string_view::npos ? 0 : positiveNumber<int>(value.substr(cross + 1)).value_or(0);
    if (width < kSmallestWindow.first || height < kSmallestWindow.second ||
        std::max(width, height) > kLongestWindowSide) {
        throw Error("--size takes WIDTHxHEIGHT from {0}x{1} to {2}x{2}, not {3}", kSmallestWindow.first,
                    kSmallestWindow.second, kLongestWindowSide, printable(value));
    }
    return {width, height};
}

std::vector<std::string> optionsIgnoredBy(Kind kind) {
    switch (kind) {
    case Kind::Op: return {"--converter", "--precision", "--option", "--rtol", "--atol", "--input-sets"};
    case Kind::Emits:
    case Kind::Undelegated: return {"--rtol", "--atol", "--input-sets"};
    default: return {};
    }
}

} // namespace fxsleuth::cli
