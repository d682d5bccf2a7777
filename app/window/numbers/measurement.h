#pragma once

#include "minifier/numerics/diagnosis.h"
#include "viewers/selection_model.h"

namespace fxsleuth::app {

enum class ErrorKind { Own, Inherited };

/// The root mean square of the error over that of the reference. NaN or infinite if the converter has those
/// where the reference does not, and infinite for another shape. Empty if it was not measured.
std::optional<double> relativeError(const minifier::NodeError& node, ErrorKind kind);
/// Logarithmic, and the same for every model: 0 up to 1e-6, which is the rounding of float32, and 1 once the
/// error is as large as the values.
double heatLevel(double relativeError);
/// Empty if it was not measured.
std::optional<viewers::Heat> heatOf(const minifier::NodeError& node, ErrorKind kind, int digits = 1);
/// Whether either side has a NaN or an infinity.
bool hasNonFinite(const minifier::NodeError& node);

/// A diagnosis, with what the views need of it. A row is a position among its nodes.
struct Measurement {
    using HeatMap = decltype(viewers::Marks::heat);

    /// Takes long for a large graph.
    Measurement(minifier::Diagnosis diagnosis, const Graph& graph, std::string converter);

    const std::vector<minifier::NodeError>& rows() const { return diagnosis.nodes; }
    /// In the program's order.
    std::vector<size_t> rowsFrom(const viewers::OriginSet& selected) const;

    minifier::Diagnosis diagnosis;
    /// For people: "builtin, fp16".
    std::string converter;
    std::string summary;
    /// For each row.
    std::vector<std::vector<std::string>> origins;
    std::map<ErrorKind, HeatMap> heat;
    /// The first node that is wrong by itself, or else the largest contributor to a build-up.
    std::optional<size_t> firstDivergence;
    /// The one with the largest own error, though it may be within tolerance. Empty if none has any.
    std::optional<size_t> worst;
    /// The first that only the converter has, or else the first NaN, or else the first infinity.
    std::optional<size_t> firstNonFinite;
};

struct MeasureRequest {
    Model model;
    ConverterSettings converter;
    Tolerance tolerance;
    std::optional<int> inputSets;
    /// Without it, the model is checked first.
    std::optional<Verdict> verdict;
};

/// What `check --per-node` does. Throws Error, with the reason, if no node can be measured, or Cancelled.
Measurement measure(const MeasureRequest& request, const Limits& limits,
                    const std::function<void(const std::string& step)>& onStep);

/// "builtin, fp16".
std::string describe(const ConverterSettings& converter);
/// Why the converter's values cannot be had after that verdict; empty if they can.
std::string findObstacle(const Verdict& verdict);

} // namespace fxsleuth::app
