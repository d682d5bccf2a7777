#include "minifier/result_json.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::minifier {
namespace {

constexpr int kResultVersion = 1;

Json toJson(const Failure& failure, const HuntSettings& settings) {
    const bool isScript = settings.predicate.kind == PredicateSettings::Kind::Script;
    return {{"kind", isScript ? "script" : nameOf(failure.kind)},
            {"stage", failure.stage},
            {"type", failure.type},
            {"message", failure.message}};
}

Json toJson(const ReplayResult& replay) {
    return {{"status", nameOf(replay.status)}, {"description", replay.description}};
}

Json toJson(const Culprit& culprit, const HuntSettings& settings) {
    Json methods = Json::array();
    for (const Model& method : culprit.model.allMethods())
        methods.push_back(method.program().method);
    Json json = toJson(culprit.failure, settings);
    json.update({{"nodes", culprit.nodes},
                 {"methods", methods},
                 {"ops", culprit.ops},
                 {"places", culprit.places},
                 {"places_tried", culprit.placesTried},
                 {"finished", culprit.isFinished},
                 {"findings", minifier::toJson(culprit.findings)},
                 {"numerics", culprit.diagnosis ? minifier::toJson(*culprit.diagnosis) : Json()},
                 {"model_recovers", culprit.modelRecovers ? Json(*culprit.modelRecovers) : Json()},
                 {"anonymized", culprit.anonymity ? minifier::toJson(*culprit.anonymity) : Json()},
                 {"replay", culprit.replay ? toJson(*culprit.replay) : Json()}});
    return json;
}

} // namespace

std::string folderName(size_t culpritIndex) {
    return fmt::format("culprit-{}", culpritIndex + 1);
}

std::string resultJson(const HuntResult& result) {
    Json culprits = Json::array();
    for (const Culprit& culprit : result.culprits) {
        culprits.push_back(toJson(culprit, result.settings));
        culprits.back()["dir"] = folderName(culprits.size() - 1);
    }
    Json others = Json::array();
    for (const OtherFailure& other : result.otherFailures) {
        others.push_back(toJson(other.failure, result.settings));
        others.back()["candidate_nodes"] = other.candidateSize;
    }
    const Json json{{"version", kResultVersion},
                    {"model", result.modelName},
                    {"model_nodes", result.modelSize},
                    {"converter", result.judge},
                    {"predicate", nameOf(result.settings.predicate)},
                    {"versions", result.versions},
                    {"trials", result.trials},
                    {"search_trials", result.searchTrials},
                    {"resumed_trials", result.resumedTrials},
                    {"cancelled", result.wasCancelled},
                    {"out_of_budget", result.ranOutOfBudget},
                    {"flaky", result.isFlaky},
                    {"note", result.note},
                    {"warnings", result.warnings},
                    {"culprits", culprits},
                    {"other_failures", others}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace fxsleuth::minifier
