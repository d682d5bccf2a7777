#include "core/worker/operator_service.h"

#include "core/converter/python_worker.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/torch/operators.h"
#include "core/torch/user_python.h"

#include <nlohmann/json.hpp>

#include <dlfcn.h>

namespace fxsleuth {
namespace {

/// A library registers its operators as it loads, so it is never closed.
void loadLibrary(const std::string& path) {
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
        throw Error(
            "cannot load {}: {}; build it against LibTorch {}, or use --import with its Python module",
            printable(path), printable(replaceAll(::dlerror(), path + ": ", "")), libtorch::version());
    }
}

} // namespace

Json serveAddOperators(const Json& request) {
    for (const Json& library : request.at("libraries"))
        loadLibrary(library.get<std::string>());
    const auto modules = request.at("modules").get<std::vector<std::string>>();
    const auto python = request.at("python").get<std::string>();
    if (!modules.empty())
        libtorch::importModules(pythonWorkerCommand(python.empty() ? "python3" : python, "custom_operators"),
                                modules);
    return Json::object();
}

} // namespace fxsleuth
