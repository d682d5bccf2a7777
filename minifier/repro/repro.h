#pragma once

#include "minifier/result.h"

/// The texts in a culprit's folder.
namespace fxsleuth::minifier {

inline constexpr std::string_view kProgramFile = "repro.pt2";
inline constexpr std::string_view kScriptFile = "repro.py";
inline constexpr std::string_view kReportFile = "report.md";

/// How every repro.py starts, which tells a folder of ours from somebody else's.
inline constexpr std::string_view kScriptOpening = R"("""A repro from fxsleuth)";

/// The options with which `fxsleuth check` judges as the hunt did.
std::vector<std::string> checkOptions(const HuntSettings& settings, const Culprit& culprit);

/// Python that defines `Repro`, an nn.Module, and `inputs`, and takes large tensors from `program`, the
/// loaded repro.pt2. Empty if the graph holds something that plain operator calls cannot say, such as control
/// flow.
std::optional<std::string> moduleSource(const Program& program);

std::string reproScript(const HuntResult& result, const Culprit& culprit);
std::string reportMarkdown(const HuntResult& result, const Culprit& culprit);

} // namespace fxsleuth::minifier
