#pragma once

#include "core/artifact/artifact.h"
#include "core/converter/check.h"
#include "viewers/structure/module_tree.h"

#include <QString>

namespace fxsleuth::app {

/// A model and what is known of it under the current converter settings, or else an artifact by itself.
struct Document {
    fs::path path;
    std::shared_ptr<const viewers::ModuleTree> tree;
    std::vector<std::string> warnings;

    // Exactly one of these is set.
    std::optional<Model> model;
    std::shared_ptr<const ArtifactContents> artifact;

    /// Of the artifact: the method that is shown, and its listing followed by the file's sections.
    size_t method = 0;
    std::vector<Stage> pages;

    /// If set, the model is compared with this file, and not converted.
    fs::path comparedArtifact;
    /// What the check is doing.
    std::string step;
    /// Those of a conversion that is still running.
    std::vector<Stage> stagesSoFar;
    /// Arrives before the verdict, which also waits for the runtime and the reference.
    std::optional<Conversion> conversion;
    std::optional<Verdict> verdict;
    /// Why there will be no verdict.
    QString problem;

    /// Those that have finished.
    const std::vector<Stage>& stages() const { return conversion ? conversion->stages : stagesSoFar; }
    void forgetCheck();
};

// These take long for a large graph.

std::shared_ptr<Document> makeDocument(const Model& model);
std::shared_ptr<Document> makeDocument(const fs::path& path, std::shared_ptr<const ArtifactContents> artifact,
                                       size_t method);
/// Either kind, by what the file holds. Throws Error.
std::shared_ptr<Document> openDocument(const fs::path& path, const OpenOptions& options);

} // namespace fxsleuth::app
