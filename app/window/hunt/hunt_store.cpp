#include "app/window/hunt/hunt_store.h"

#include "minifier/stored.h"

namespace fxsleuth::app {
namespace {

void addResult(SavedPart& part, const minifier::HuntResult& result) {
    minifier::StoredFiles files;
    part.state["result"] = minifier::encodeResult(result, files);
    part.folder = std::make_shared<ScratchFolder>();
    for (const auto& [name, data] : files) {
        AtomicFile file(part.files[name] = part.folder->path() / name, AtomicFile::Durability::Scratch);
        file.write(data.bytes());
        file.commit();
    }
}

std::shared_ptr<const minifier::HuntResult> readResult(const SavedPart& part, const Model& model) {
    minifier::StoredFiles files;
    for (const auto& [name, path] : part.files)
        files[name] = mapFile(path);
    auto result = std::make_shared<minifier::HuntResult>(
        minifier::decodeResult(part.state.at("result"), files, model.options().operators));
    if (part.lacksCode) {
        result->warnings.emplace_back(
            "the session was opened without the code that judged this, so its repro and report leave that "
            "out and may not fail; open the session with it to export them whole");
    }
    return result->culprits.empty() ? nullptr : result;
}

} // namespace

Feature::Saver huntSaver(HuntController& hunt) {
    const HuntState& state = hunt.state();
    if (hunt.trials().empty() && state.pinned.empty() && !state.suspects && !state.result)
        return {};
    // A hunt that is still running leaves its best so far as the suspects, so that Minify can go on from
    // there.
    const bool isNarrowed = state.isNarrowedByHand || hunt.isHunting();
    return [&hunt, state, isNarrowed, trials = std::vector(hunt.trials().begin(), hunt.trials().end())] {
        SavedPart part{
            .state = {{"pinned", runsOf(state.pinned)}, {"narrowed", isNarrowed}, {"trials", Json::array()}}};
        for (const TrialRecord& trial : trials)
            part.state["trials"].push_back(toJson(trial));
        if (state.suspects)
            part.state["suspects"] = runsOf(*state.suspects);
        if (state.result)
            addResult(part, *state.result);
        part.onSaved = [&hunt, state] { hunt.noteSaved(state); };
        return part;
    };
}

Feature::Loader huntLoader(HuntController& hunt) {
    return [&hunt](const SavedPart& part, const Document& document) -> std::function<void()> {
        if (!document.model)
            throw Error("a hunt needs a .pt2, and {} is an artifact", document.path.string());
        const size_t size = document.model->graph().nodes.size();
        HuntState state;
        TrialLog log;
        try {
            state.pinned = nodesFromRuns(part.state.at("pinned"), size);
            if (auto suspects = nodesFromRuns(part.state.value("suspects", Json::array()), size);
                !suspects.empty())
                state.suspects = std::move(suspects);
            state.isNarrowedByHand =
                state.suspects && (part.state.value("narrowed", true) || !part.state.contains("result"));
            for (const Json& trial : part.state.at("trials"))
                log.add(trialFromJson(trial, size));
            if (part.state.contains("result"))
                state.result = readResult(part, *document.model);
        } catch (const Json::exception& error) {
            throw Error("the stored hunt is damaged ({}); minify again", error.what());
        }
        return [&hunt, state, log] { hunt.restore(state, log); };
    };
}

} // namespace fxsleuth::app
