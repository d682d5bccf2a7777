#include "app/cli/version.h"

#include "core/converter/python_worker.h"
#include "core/process/libtorch_worker.h"
#include "core/process/worker.h"
#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"

#include <QtVersion>
#include <nlohmann/json.hpp>

namespace fxsleuth::cli {
namespace {

const Limits kLimits{.timeout = Seconds(30)};

std::string askLibTorch() {
    Worker worker("the LibTorch reference", libTorchWorkerCommand());
    return worker.call({{"command", "versions"}}, kLimits).at("libtorch");
}

std::string askLiteRt() {
    Worker worker("the LiteRT runtime", pythonWorkerCommand({}, "litert_runtime", false));
    const Json versions = worker.call({{"command", "versions"}}, kLimits);
    return fmt::format("{} on Python {}", versions.at("ai-edge-litert").get<std::string>(),
                       versions.at("python").get<std::string>());
}

/// dot prints "dot - graphviz version 14.1.2 (0)".
std::string askGraphviz() {
    const CommandResult result = runCommand({.arguments = {installation::tool("dot"), "-V"}}, kLimits);
    const auto words = split(trim(result.errors), ' ');
    const auto label = std::ranges::find(words, "version");
    if (!result.exit.isSuccess() || words.end() - label < 2)
        throw Error("dot {} and gave no version", result.exit.describe());
    return std::string(*std::next(label));
}

/// A broken installation is when this report is needed most.
std::string answerOf(std::string (*ask)()) {
    try {
        return ask();
    } catch (const std::exception& error) {
        return fmt::format("unavailable: {}", printable(firstLine(error.what())));
    }
}

} // namespace

std::string describeVersions() {
    return fmt::format("fxsleuth {}\nLibTorch {}\nLiteRT {}\nQt {}\nGraphviz {}\n{}", installation::version(),
                       answerOf(askLibTorch), answerOf(askLiteRt), qVersion(), answerOf(askGraphviz),
                       FXSLEUTH_COMPILED_WITH);
}

} // namespace fxsleuth::cli
