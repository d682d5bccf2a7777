#include "core/reference/reference.h"

#include "core/process/data_transfer.h"
#include "core/process/libtorch_worker.h"
#include "core/reference/recording_file.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

/// Like a worker's start, this has no time limit: importing torch may take longer than any run.
void addOperators(Worker& worker, const OperatorSources& sources, const std::stop_token& stop) {
    const Json request{
        {"command", "add_operators"},
        {"libraries", std::vector<std::string>(sources.libraries.begin(), sources.libraries.end())},
        {"modules", sources.modules},
        {"python", sources.python.string()}};
    try {
        worker.call(request, {.stop = stop});
    } catch (const WorkerLost& lost) {
        throw Error("LibTorch {} while loading the libraries of --load-library; check that each is built for "
                    "this LibTorch, and that no two define the same operator",
                    lost.what());
    }
}

Json ask(Worker& worker, std::string_view command, const Model& model, const ScratchFolder& folder,
         const Limits& limits) {
    // What these throw is bad input or a missing set-up, not a failure of the reference.
    model.requireRunnable();
    if (!model.options().operators.isEmpty())
        addOperators(worker, model.options().operators, limits.stop);
    const Json request{
        {"command", command}, {"model", model.toRequest()}, {"file", (folder.path() / "values").string()}};
    Json reply;
    try {
        reply = worker.call(request, limits);
    } catch (const WorkerLost& lost) {
        const bool timedOut = lost.exit.cause == Exit::Cause::TimedOut;
        throw ReferenceError("LibTorch {} while running the model; {}", lost.what(),
                             timedOut ? "allow more time with --timeout"
                                      : "check that it runs in PyTorch on these inputs");
    }
    if (reply.contains("failure"))
        throw ReferenceError("LibTorch cannot run the model: {}", reply.at("failure").get<std::string>());
    return reply;
}

} // namespace

Reference::Reference() : m_worker("the LibTorch reference", libTorchWorkerCommand()) {}

std::vector<Datum> Reference::run(const Model& model, const Limits& limits) {
    const ScratchFolder folder;
    return importData(ask(m_worker, "run", model, folder, limits).at("outputs"));
}

Recording Reference::record(const Model& model, const Limits& limits) {
    const ScratchFolder folder;
    return readRecording(ask(m_worker, "record", model, folder, limits).at("recording"), model);
}

Recording Reference::recordOrSeed(const Model& model, const Limits& limits) {
    const ScratchFolder folder;
    return readRecording(ask(m_worker, "record_or_seed", model, folder, limits).at("recording"), model);
}

} // namespace fxsleuth
