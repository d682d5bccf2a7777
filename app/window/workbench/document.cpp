#include "app/window/workbench/document.h"

#include "viewers/structure/delegates.h"

namespace fxsleuth::app {

void Document::forgetCheck() {
    step.clear();
    stagesSoFar.clear();
    conversion.reset();
    verdict.reset();
    problem.clear();
}

std::shared_ptr<Document> makeDocument(const Model& model) {
    const std::shared_ptr<const Graph> graph(std::make_shared<Model>(model), &model.graph());
    return std::make_shared<Document>(Document{.path = model.path(),
                                               .tree = std::make_shared<viewers::ModuleTree>(graph),
                                               .warnings = model.program().warnings,
                                               .model = model});
}

std::shared_ptr<Document> makeDocument(const fs::path& path, std::shared_ptr<const ArtifactContents> artifact,
                                       size_t method) {
    const Program& program = artifact->methods.at(method);
    auto [drawn, listed] = viewers::unfoldDelegates(program.graph);
    std::vector<Stage> pages{
        {.name = program.method, .graph = std::make_shared<const Graph>(std::move(listed))}};
    for (const auto& [heading, lines] : artifact->sections) {
        Stage& page = pages.emplace_back(Stage{.name = heading});
        for (const std::string& line : lines)
            page.text.push_back({line});
    }
    return std::make_shared<Document>(Document{
        .path = path,
        .tree = std::make_shared<viewers::ModuleTree>(std::make_shared<const Graph>(std::move(drawn))),
        .warnings = artifact->warnings,
        .artifact = std::move(artifact),
        .method = method,
        .pages = std::move(pages)});
}

std::shared_ptr<Document> openDocument(const fs::path& path, const OpenOptions& options) {
    if (!artifactFormatOf(mapFile(path)))
        return makeDocument(Model::open(path, options));
    const auto artifact = std::make_shared<const ArtifactContents>(readArtifact(path));
    return makeDocument(path, artifact, options.method.empty() ? 0 : artifact->indexOf(options.method));
}

} // namespace fxsleuth::app
