#include "minifier/result_json.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::minifier {
namespace {

constexpr int kResultVersion = 1;

} // namespace

std::string folderName(size_t culpritIndex) {
    return fmt::format("culprit-{}", culpritIndex + 1);
}

std::string resultJson(const HuntResult& result) {
    Json culprits = Json::array();
    for (const Culprit& culprit : result.culprits) {
        const bool isScript = result.settings.predicate.kind == PredicateSettings::Kind::Script;
        Json methods = Json::array();
        for (const Model& method : culprit.model.allMethods())
            methods.push_back(method.program().method);
        culprits.push_back({{"nodes", culprit.nodes},
                            {"methods", methods},
                            {"ops", culprit.ops},
                            {"kind", isScript ? "script" : nameOf(culprit.failure.kind)},
                            {"stage", culprit.failure.stage},
                            {"type", culprit.failure.type},
                            {"message", culprit.failure.message},
                            {"dir", folderName(culprits.size())}});
    }
    const Json json{{"version", kResultVersion},
                    {"model", result.modelName},
                    {"model_nodes", result.modelSize},
                    {"converter", result.judge},
                    {"predicate", nameOf(result.settings.predicate.kind)},
                    {"versions", result.versions},
                    {"trials", result.trials},
                    {"cancelled", result.wasCancelled},
                    {"note", result.note},
                    {"culprits", culprits}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace fxsleuth::minifier
