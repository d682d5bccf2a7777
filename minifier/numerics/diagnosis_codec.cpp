#include "minifier/numerics/diagnosis_codec.h"

#include "core/support/text.h"
#include "minifier/numerics/diagnosis_text.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

/// JSON has no NaN or infinity, so those are text.
Json encodeReal(double number) {
    return std::isfinite(number) ? Json(number) : Json(fmt::to_string(number));
}

double decodeReal(const Json& stored) {
    if (!stored.is_string())
        return stored.get<double>();
    const auto& text = stored.get_ref<const std::string&>();
    double number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc())
        throw Error("{} is not a number", quoteLiteral(text));
    return number;
}

template <typename Enum>
Enum decodeName(const Json& stored, Enum last) {
    const auto& name = stored.get_ref<const std::string&>();
    for (int i = 0; i <= static_cast<int>(last); ++i) {
        if (nameOf(static_cast<Enum>(i)) == name)
            return static_cast<Enum>(i);
    }
    throw Error("{} is unknown", quoteLiteral(name));
}

Json encodeStatistics(const std::optional<ErrorStatistics>& error) {
    if (!error)
        return nullptr;
    return Json::array({encodeReal(error->largestAbsolute), encodeReal(error->largestRelative),
                        encodeReal(error->noiseRatio), encodeReal(error->cosine), error->nans,
                        error->infinities, error->expectedNans, error->expectedInfinities});
}

std::optional<ErrorStatistics> decodeStatistics(const Json& stored) {
    if (stored.is_null())
        return std::nullopt;
    return ErrorStatistics{decodeReal(stored.at(0)),
                           decodeReal(stored.at(1)),
                           decodeReal(stored.at(2)),
                           decodeReal(stored.at(3)),
                           stored.at(4),
                           stored.at(5),
                           stored.at(6),
                           stored.at(7)};
}

Json encodeNode(const NodeError& node) {
    const Comparison& comparison = node.comparison;
    return {{"node", node.node},
            {"op", node.op},
            {"value", node.value},
            {"covers", node.covers},
            {"inherited", encodeStatistics(node.inherited)},
            {"own", encodeStatistics(node.own)},
            {"difference", nameOf(comparison.difference)},
            {"excuse", nameOf(comparison.excuse)},
            {"largest_error", encodeReal(comparison.largestError)},
            {"largest_expected", encodeReal(comparison.largestExpected)},
            {"wrong_elements", comparison.wrongElements},
            {"elements", comparison.elements},
            {"description", comparison.description},
            {"share", encodeReal(node.share)}};
}

NodeError decodeNode(const Json& stored) {
    return {.node = stored.at("node"),
            .op = stored.at("op"),
            .value = stored.at("value"),
            .covers = stored.at("covers"),
            .inherited = decodeStatistics(stored.at("inherited")),
            .own = decodeStatistics(stored.at("own")),
            .comparison = {.difference = decodeName(stored.at("difference"), Difference::Magnitude),
                           .excuse = decodeName(stored.at("excuse"), Excuse::Randomness),
                           .largestError = decodeReal(stored.at("largest_error")),
                           .largestExpected = decodeReal(stored.at("largest_expected")),
                           .wrongElements = stored.at("wrong_elements"),
                           .elements = stored.at("elements"),
                           .description = stored.at("description")},
            .share = decodeReal(stored.at("share"))};
}

} // namespace

Json encodeDiagnosis(const Diagnosis& diagnosis) {
    Json nodes = Json::array();
    for (const NodeError& node : diagnosis.nodes)
        nodes.push_back(encodeNode(node));
    return {{"cause", nameOf(diagnosis.cause)},          {"suspects", diagnosis.suspects},
            {"conversions", diagnosis.conversions},      {"nodes", std::move(nodes)},
            {"outputs_differ", diagnosis.outputsDiffer}, {"notes", diagnosis.notes}};
}

Diagnosis decodeDiagnosis(const Json& stored) {
    try {
        Diagnosis diagnosis{.cause = decodeName(stored.at("cause"), Diagnosis::Cause::BuildUp),
                            .suspects = stored.at("suspects"),
                            .conversions = stored.at("conversions"),
                            .outputsDiffer = stored.at("outputs_differ"),
                            .notes = stored.at("notes")};
        for (const Json& node : stored.at("nodes").get_ref<const Json::array_t&>())
            diagnosis.nodes.push_back(decodeNode(node));
        return diagnosis;
    } catch (const std::exception& error) {
        throw Error("the stored errors of the nodes are damaged ({}); measure them again",
                    printable(error.what()));
    }
}

} // namespace fxsleuth::minifier
