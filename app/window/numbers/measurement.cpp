#include "app/window/numbers/measurement.h"

#include "core/converter/registry.h"
#include "core/graph/graph_index.h"
#include "core/model/input_sets.h"
#include "minifier/numerics/diagnosis_text.h"
#include "minifier/numerics/per_node.h"
#include "viewers/plot/chart.h"

#include <fmt/ranges.h>

#include <cmath>

namespace fxsleuth::app {
namespace {

using minifier::NodeError;

constexpr double kCoolError = 1e-6;

/// Tells of each step that a measurement asks of the converter.
class NarratedConverter : public Converter {
public:
    NarratedConverter(Converter& converter, std::function<void(const std::string&)> onStep)
        : m_converter(converter), m_onStep(std::move(onStep)) {}

    const ConverterSettings& settings() const override { return m_converter.settings(); }
    std::map<std::string, std::string> versions(const Limits& limits) override {
        return m_converter.versions(limits);
    }
    void warmUpRuntime() override { m_converter.warmUpRuntime(); }

    Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) override {
        const std::string step = ++m_conversions == 1 ? "Converting with each node's result as an output"
                                                      : fmt::format("Converting, attempt {}", m_conversions);
        m_onStep(step);
        ConvertRequest narrated = request;
        narrated.onStage = [&](const std::string& stage) { m_onStep(step + ": " + stage); };
        return m_converter.convert(model, narrated, limits);
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        m_onStep("Running the artifact");
        Execution execution = m_converter.run(artifact, request, limits);
        m_onStep("Comparing each node with the reference");
        return execution;
    }

private:
    Converter& m_converter;
    std::function<void(const std::string&)> m_onStep;
    int m_conversions = 0;
};

std::optional<size_t> findRow(const std::vector<NodeError>& rows,
                              std::initializer_list<std::function<bool(const NodeError&)>> preferences) {
    for (const auto& isWanted : preferences) {
        if (const auto found = std::ranges::find_if(rows, isWanted); found != rows.end())
            return found - rows.begin();
    }
    return std::nullopt;
}

bool isChance(const NodeError& node) {
    return node.comparison.excuse == Excuse::Tie || node.comparison.excuse == Excuse::Randomness;
}

std::optional<size_t> findWorst(const std::vector<NodeError>& rows) {
    std::optional<size_t> worst;
    double largest = 0;
    for (size_t row = 0; row < rows.size(); ++row) {
        const double error = isChance(rows[row]) ? 0 : relativeError(rows[row], ErrorKind::Own).value_or(0);
        if (!std::isfinite(error))
            return row;
        if (error > largest) {
            largest = error;
            worst = row;
        }
    }
    return worst;
}

} // namespace

std::optional<double> relativeError(const NodeError& node, ErrorKind kind) {
    const std::optional<ErrorStatistics>& error = kind == ErrorKind::Own ? node.own : node.inherited;
    if (!error)
        return node.comparison.difference == Difference::Shape ? std::optional(INFINITY) : std::nullopt;
    if (error->nans != error->expectedNans)
        return NAN;
    // A mask's minus infinity may become the lowest float, which is no fault.
    if (node.comparison.difference == Difference::NonFinite ||
        (kind == ErrorKind::Inherited && error->infinities > error->expectedInfinities))
        return INFINITY;
    return std::sqrt(error->noiseRatio);
}

double heatLevel(double relativeError) {
    if (!std::isfinite(relativeError))
        return 1;
    // Too little to see, but it orders errors beyond the scale's ends, so a module still names its worst.
    constexpr double kTieBreak = 1e-9;
    const viewers::Axis scale{.low = kCoolError, .high = 1, .isLogarithmic = true};
    return std::lerp(scale.fractionOf(relativeError), relativeError / (1 + relativeError), kTieBreak);
}

std::optional<viewers::Heat> heatOf(const NodeError& node, ErrorKind kind, int digits) {
    const std::optional<double> error = relativeError(node, kind);
    if (!error)
        return std::nullopt;
    if (node.comparison.difference == Difference::Shape)
        return viewers::Heat{1, "shape"};
    if (kind == ErrorKind::Own && isChance(node))
        return viewers::Heat{0, node.comparison.excuse == Excuse::Tie ? "tie" : "random"};
    return viewers::Heat{heatLevel(*error), *error == 0 ? "0" : viewers::formatScientific(*error, digits)};
}

bool hasNonFinite(const NodeError& node) {
    const ErrorStatistics counts = node.inherited.value_or(ErrorStatistics());
    return counts.nans > 0 || counts.infinities > 0 || counts.expectedNans > 0 ||
           counts.expectedInfinities > 0;
}

Measurement::Measurement(minifier::Diagnosis measured, const Graph& graph, std::string converter)
    : diagnosis(std::move(measured)), converter(std::move(converter)),
      summary(fmt::to_string(fmt::join(minifier::describe(diagnosis), " "))) {
    if (summary.empty())
        summary = "No single node explains the difference.";
    const GraphIndex index(graph);
    for (const NodeError& row : rows()) {
        const std::optional<size_t> node = index.findNode(row.node);
        origins.push_back(node ? viewers::originsOf(graph.nodes[*node]) : std::vector{row.node});
    }
    for (const ErrorKind kind : {ErrorKind::Own, ErrorKind::Inherited}) {
        HeatMap& map = heat[kind];
        for (size_t row = 0; row < rows().size(); ++row) {
            const std::optional<viewers::Heat> ofRow = heatOf(rows()[row], kind);
            if (!ofRow)
                continue;
            for (const std::string& origin : origins[row]) {
                if (viewers::Heat& hottest = map.emplace(origin, *ofRow).first->second;
                    ofRow->level > hottest.level)
                    hottest = *ofRow;
            }
        }
    }
    firstDivergence =
        findRow(rows(), {minifier::isFaulty, [&](const NodeError& row) {
                             return !diagnosis.suspects.empty() && row.node == diagnosis.suspects.front();
                         }});
    worst = findWorst(rows());
    if (worst && !firstDivergence)
        summary +=
            fmt::format(" The largest own error is {}, at {}.",
                        heatOf(rows()[*worst], ErrorKind::Own, 2)->label.toStdString(), rows()[*worst].value);
    firstNonFinite = findRow(
        rows(),
        {[](const NodeError& row) {
             return hasNonFinite(row) && !std::isfinite(*relativeError(row, ErrorKind::Inherited));
         },
         [](const NodeError& row) { return row.inherited && row.inherited->nans > 0; }, hasNonFinite});
}

std::vector<size_t> Measurement::rowsFrom(const viewers::OriginSet& selected) const {
    std::vector<size_t> found;
    for (size_t row = 0; row < origins.size(); ++row) {
        if (viewers::containsAny(selected, origins[row]))
            found.push_back(row);
    }
    return found;
}

Measurement measure(const MeasureRequest& request, const Limits& limits,
                    const std::function<void(const std::string& step)>& onStep) {
    const Model model = request.model.withOtherMethods({});
    model.requireRunnable();
    const std::unique_ptr<Converter> converter = makeConverter(request.converter);
    Reference reference;
    std::optional<Verdict> verdict = request.verdict;
    if (!verdict || request.model.allMethods().size() > 1) {
        onStep("Checking the whole model");
        verdict = check(
            model, *converter, reference,
            {.tolerance = request.tolerance, .inputSets = request.inputSets.value_or(kDefaultInputSets)},
            limits);
    }
    if (const std::string obstacle = findObstacle(*verdict); !obstacle.empty())
        throw Error("{}", obstacle);
    onStep("Running the reference");
    converter->warmUpRuntime();
    NarratedConverter narrated(*converter, onStep);
    Measurement measurement(
        minifier::measureAfter(*verdict, model, narrated, reference, request.tolerance, limits),
        model.graph(), describe(request.converter));
    if (measurement.rows().empty())
        throw Error("{}", measurement.summary);
    return measurement;
}

std::string describe(const ConverterSettings& converter) {
    return fmt::format("{}, {}", fs::path(converter.name).filename().string(), nameOf(converter.precision));
}

std::string findObstacle(const Verdict& verdict) {
    if (!verdict.failure || verdict.failure->kind == Failure::Kind::Mismatch)
        return {};
    return fmt::format(
        "The model does not {}, so the converter has no values to compare. Try another converter.",
        verdict.failure->kind == Failure::Kind::Convert ? "convert" : "run once converted");
}

} // namespace fxsleuth::app
