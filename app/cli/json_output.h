#pragma once

#include "core/archive/npz.h"
#include "core/converter/check.h"

/// What --json prints. Scripts depend on these fields; docs/command-line.md lists them.
namespace fxsleuth::cli {

std::string inspectJson(const Program& program);
std::string runJson(const fs::path& file, const std::vector<NamedTensor>& outputs);
std::string convertJson(const Verdict& verdict, const fs::path& artifact,
                        const std::vector<fs::path>& stageFiles);
std::string checkJson(const Verdict& verdict);

} // namespace fxsleuth::cli
