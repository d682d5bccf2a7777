#include "minifier/repro/comparison_source.h"

#include "minifier/repro/python_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kScale =
    R"py(    # Rounding error follows the tensor's scale, of which masks and infinities say nothing.
    scale = max((abs(value) for value in expected.flatten().tolist() if abs(value) < 1e30), default=0)
)py";

/// The distance between the values of an output that ends a quantised computation, or 0.
double quantisationStepOf(const Graph& graph, const std::string& value) {
    const auto producer = std::ranges::find(graph.nodes, value, &Node::name);
    if (producer == graph.nodes.end() || producer->op != "quantized_decomposed.dequantize_per_tensor.default")
        return 0;
    const Argument* scale = producer->findArgument("scale");
    return scale != nullptr && scale->as<double>() != nullptr ? scale->toDouble() : 0;
}

} // namespace

std::string comparisonSource(const Graph& graph, const Tolerance& tolerance) {
    std::vector<std::string> tolerances;
    bool followsScale = false;
    bool returnsNumber = false;
    for (const Output& output : graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (!output.isForUser() || value == nullptr)
            continue;
        const ValueType& type = graph.typeOf(value->name);
        returnsNumber = returnsNumber || !type.isTensor();
        if (!type.isTensor() || isDiscrete(type.dtype)) {
            tolerances.emplace_back("rtol=0, atol=0");
            continue;
        }
        // With no elements, the default atol is at its floor.
        const Tolerance floor = resolve(tolerance, Tensor(type.dtype, {0}, {}));
        const double step = tolerance.isDefault() ? quantisationStepOf(graph, value->name) : 0;
        const std::string rtol = numberSource(*floor.rtol);
        std::string atol = numberSource(*floor.atol);
        if (!tolerance.atol)
            atol = step > 0 ? fmt::format("{} * scale + {:.6g}", rtol, step)
                            : fmt::format("max({} * scale, {})", rtol, atol);
        followsScale = followsScale || !tolerance.atol;
        tolerances.push_back(fmt::format("rtol={}, atol={}", rtol, atol));
    }

    const bool areAlike = std::ranges::adjacent_find(tolerances, std::not_equal_to()) == tolerances.end();
    std::string source =
        areAlike ? "for actual, expected in zip(outputs, model(*inputs), strict=True):\n"
                 : "for index, (actual, expected) in enumerate(zip(outputs, model(*inputs), strict=True)):\n";
    if (returnsNumber)
        source += "    expected = torch.as_tensor(expected)\n";
    if (followsScale)
        source += kScale;
    if (areAlike)
        source += fmt::format("    tolerance = dict({})\n", tolerances.empty() ? "" : tolerances[0]);
    else
        source += wrapped(fmt::format("tolerance = [dict({})][index]", fmt::join(tolerances, "), dict(")), 4);
    return source + "    torch.testing.assert_close(torch.as_tensor(actual), expected, equal_nan=True, "
                    "check_dtype=False, **tolerance)\n";
}

} // namespace fxsleuth::minifier
