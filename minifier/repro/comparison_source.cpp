#include "minifier/repro/comparison_source.h"

#include "core/converter/numerics/operator_kinds.h"
#include "minifier/repro/python_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kLoopIndent = 4;

constexpr std::string_view kScale =
    R"py(    # Rounding error follows the tensor's scale, of which masks and infinities say nothing.
    scale = max((abs(value) for value in expected.flatten().tolist() if abs(value) < {}), default=0)
)py";

constexpr std::string_view kRestoreIntegers = R"py(    if {}actual.is_floating_point():
        actual = (actual / {} + {}).round()  # The runtime gave the numbers that the integers stand for.
)py";

// As compareQuantised judges.
constexpr std::string_view kAllowSteps = R"py(    if {0}actual.shape == expected.shape:
        # A correct converter may round a minority of the elements to the next step.
        steps = (actual.double() - expected.double()).abs() / {1}
        living = ((actual != {2}) | (expected != {2})).sum()
        if (steps <= {3:g}).all() and (steps > 0.5).sum() <= living / {4:g} + {5:g} * living**0.5:
            continue
)py";

/// The keywords of assert_close.
std::string toleranceSource(const ValueType& type, const Tolerance& tolerance) {
    if (!type.isTensor() || isDiscrete(type.dtype))
        return "dict(rtol=0, atol=0)";
    // With no elements, the default atol is at its floor.
    const Tolerance floor = resolve(tolerance, Tensor(type.dtype, {0}, {}));
    const std::string rtol = numberSource(*floor.rtol);
    const std::string atol = numberSource(*floor.atol);
    return fmt::format("dict(rtol={}, atol={}, equal_nan=True)", rtol,
                       tolerance.atol ? atol : fmt::format("max({} * scale, {})", rtol, atol));
}

/// `guard` starts the condition of each statement. Empty unless the value is quantised.
std::string quantisationSource(const Graph& graph, const std::string& value, const Tolerance& tolerance,
                               std::string_view guard) {
    const auto grid = numerics::quantisationOf(graph, GraphIndex(graph), value);
    if (!grid)
        return {};
    const bool areIntegers = isDiscrete(graph.typeOf(value).dtype);
    std::string source;
    if (areIntegers && grid->scale)
        source += fmt::format(kRestoreIntegers, guard, *grid->scale, grid->zeroPoint);
    if (tolerance.isDefault() && (areIntegers || grid->scale))
        source +=
            fmt::format(kAllowSteps, guard, areIntegers ? 1 : *grid->scale, areIntegers ? grid->zeroPoint : 0,
                        1 + kStepSlack, 1 / kLargestMovedShare, kMovedByChance);
    return source;
}

} // namespace

std::string comparisonSource(const Graph& graph, const Tolerance& tolerance) {
    std::vector<std::string> values;
    for (const Output& output : graph.outputs) {
        if (output.isForUser() && output.value.as<ValueRef>() != nullptr)
            values.push_back(output.value.toValueName());
    }
    std::vector<std::string> tolerances;
    std::string quantisation;
    bool followsScale = false;
    bool returnsNumber = false;
    for (const std::string& value : values) {
        const ValueType& type = graph.typeOf(value);
        const std::string guard = values.size() > 1 ? fmt::format("index == {} and ", tolerances.size()) : "";
        quantisation += quantisationSource(graph, value, tolerance, guard);
        tolerances.push_back(toleranceSource(type, tolerance));
        followsScale = followsScale || (type.isTensor() && !isDiscrete(type.dtype) && !tolerance.atol);
        returnsNumber = returnsNumber || !type.isTensor();
    }

    const bool areAlike =
        !tolerances.empty() && std::ranges::count(tolerances, tolerances[0]) == std::ssize(tolerances);
    const bool needsIndex = !areAlike || (values.size() > 1 && !quantisation.empty());
    constexpr std::string_view kPairs = "zip(map(torch.as_tensor, outputs), model(*inputs), strict=True)";
    std::string source = needsIndex ? fmt::format("for index, (actual, expected) in enumerate({}):\n", kPairs)
                                    : fmt::format("for actual, expected in {}:\n", kPairs);
    if (returnsNumber)
        source += "    expected = torch.as_tensor(expected)\n";
    source += quantisation;
    if (followsScale)
        source += fmt::format(kScale, kMaskMagnitude);
    source += wrapped(areAlike ? "tolerance = " + tolerances[0]
                               : fmt::format("tolerance = [{}][index]", fmt::join(tolerances, ", ")),
                      kLoopIndent);
    return source + "    torch.testing.assert_close(actual, expected, check_dtype=False, **tolerance)\n";
}

} // namespace fxsleuth::minifier
