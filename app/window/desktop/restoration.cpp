#include "app/window/desktop/restoration.h"

#include "core/support/error.h"

namespace fxsleuth::app {

void forgetNodes(minifier::HuntSettings& settings) {
    settings.within.clear();
    settings.pinned.clear();
}

void Restoration::findFiles(const fs::path& chosenModel, const std::stop_token& stop) {
    model = findAmong(chosenModel.empty() ? placesOf(saved.model, file) : std::vector{chosenModel},
                      saved.model.digest, stop);
    if (!model.isSame)
        leaveOutFindings();
    saved.options.inputsFile = findCompanion(saved.inputs, "inputs file", stop);
    artifact = findCompanion(saved.artifact, "artifact", stop);
}

fs::path Restoration::findCompanion(const FileReference& reference, std::string_view role,
                                    const std::stop_token& stop) {
    const FoundFile found = findAmong(placesOf(reference, file), reference.digest, stop);
    if (!reference.path.empty() && !found.isSame) {
        saved.losses.push_back(fmt::format("The {} {} {}, so a new run may differ from its findings.", role,
                                           reference.path.filename().string(),
                                           found.path.empty() ? "is missing" : "has changed"));
    }
    return found.path;
}

void Restoration::leaveOutFindings() {
    model.isSame = false;
    saved.parts.clear();
    forgetNodes(saved.settings);
}

void Restoration::openModel(const OperatorSources& usersOperators) {
    OperatorSources& operators = saved.options.operators;
    try {
        operators = operators.resolved();
    } catch (const Error& error) {
        saved.losses.push_back(fmt::format("Its custom operators are left out: {}.", error.what()));
        operators = {};
    }
    if (operators.isEmpty())
        operators = usersOperators;
    document = openDocument(model.path, saved.options);
    if (document->model)
        document->comparedArtifact = artifact;
    // A question may have been open for hours since the digest was checked.
    if (stampOf(model.path) != model.stamp)
        leaveOutFindings();
}

void Restoration::loadParts(const std::map<std::string, Feature::Loader>& loaders,
                            const std::stop_token& stop) {
    for (const auto& [name, part] : saved.parts) {
        throwIfCancelled(stop);
        try {
            const auto loader = loaders.find(name);
            if (loader == loaders.end())
                throw Error("it needs a newer fxsleuth");
            partsToShow.push_back(loader->second(part, *document));
        } catch (const std::exception& error) {
            saved.losses.push_back(describeLostPart(name, error));
        }
    }
}

} // namespace fxsleuth::app
