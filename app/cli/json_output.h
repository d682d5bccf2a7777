#pragma once

#include "app/cli/verdict_text.h"
#include "core/archive/npz.h"
#include "core/artifact/artifact.h"
#include "core/converter/environments.h"
#include "minifier/selection/tester.h"

/// What --json prints. Scripts depend on these fields; docs/command-line.md lists them.
namespace fxsleuth::cli {

std::string inspectJson(const Program& program);
std::string inspectJson(const ArtifactContents& contents);
std::string runJson(const fs::path& file, const std::vector<NamedTensor>& outputs);
std::string convertJson(const Verdict& verdict, const fs::path& artifact,
                        const std::vector<fs::path>& stageFiles);
std::string checkJson(const Verdict& verdict, const std::optional<minifier::Diagnosis>& diagnosis,
                      const std::vector<std::string>& otherConverters);
std::string selectionJson(const minifier::SelectionVerdict& verdict);
std::string checkTableJson(const std::vector<TableRow>& rows);
std::string convertersJson(const std::vector<environments::State>& states);
std::string operatorsJson(const std::map<std::string, std::vector<std::string>>& families);

} // namespace fxsleuth::cli
