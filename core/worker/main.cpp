#include "core/builtin/rules.h"
#include "core/process/worker_server.h"
#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/torch/operators.h"
#include "core/torch/reference_service.h"
#include "core/worker/conversion_service.h"
#include "core/worker/ladder_service.h"
#include "core/worker/operator_service.h"

#include <nlohmann/json.hpp>

int main() {
    using namespace fxsleuth;
    try {
        serveRequests({
            {"add_operators", [](const Json& request, const auto&) { return serveAddOperators(request); }},
            {"convert", serveConvert},
            {"ladder", [](const Json& request, const auto&) { return serveLadder(request); }},
            {"operators", [](const Json&, const auto&) { return Json(builtin::listOperators()); }},
            {"run", [](const Json& request, const auto&) { return libtorch::serveRun(request); }},
            {"record",
             [](const Json& request, const auto&) { return libtorch::serveRecord(request, false); }},
            {"record_or_seed",
             [](const Json& request, const auto&) { return libtorch::serveRecord(request, true); }},
            {"versions",
             [](const Json&, const auto&) {
                 return Json{{"fxsleuth", installation::version()}, {"libtorch", libtorch::version()}};
             }},
        });
    } catch (const Error& error) {
        fmt::print(stderr, "fxsleuth-worker: {}\n", error.what());
        return 2;
    }
}
