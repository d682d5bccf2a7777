#include "app/cli/files.h"

#include "app/cli/console.h"
#include "core/artifact/artifact.h"
#include "core/converter/artifact_file.h"
#include "minifier/selection/node_list.h"

namespace fxsleuth::cli {
namespace {

void refuseArtifact(const fs::path& path) {
    if (const std::optional<ArtifactFormat> format = artifactFormatOf(mapFile(path))) {
        throw Error(
            "{} is a converted model ({}), which only inspect and the window open by itself; name the "
            ".pt2 that it came from, and give this file to check with --artifact",
            path.string(), nameOf(*format));
    }
}

} // namespace

Model openModel(const Options& options) {
    refuseArtifact(options.file);
    Model model = Model::open(options.file, options.open);
    printWarnings(model.program().warnings);
    return model;
}

std::vector<std::string> chosenNodes(const Model& model, std::string_view option,
                                     const std::string& list) try {
    if (list.empty())
        return {};
    if (model.allMethods().size() > 1)
        throw Error("it names the nodes of one program; choose that with --method");
    return minifier::parseNodeList(model.graph(), list);
} catch (const Error& error) {
    throw Error("{}: {}", option, error.what());
}

void refuseToOverwriteInputs(const Options& options, const fs::path& output) {
    refuseToOverwrite({options.file, options.open.inputsFile}, output);
}

} // namespace fxsleuth::cli
