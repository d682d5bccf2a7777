#pragma once

#include <string_view>

/// The files in a culprit's folder.
namespace fxsleuth::minifier {

inline constexpr std::string_view kProgramFile = "repro.pt2";
inline constexpr std::string_view kScriptFile = "repro.py";
inline constexpr std::string_view kReportFile = "report.md";
inline constexpr std::string_view kDataFile = "repro-data.pt";
inline constexpr std::string_view kPassingFile = "repro-passing.pt2";
inline constexpr std::string_view kPictureFile = "repro.svg";
inline constexpr std::string_view kZipFile = "repro.zip";

/// How every repro.py starts, which tells a folder of ours from somebody else's.
inline constexpr std::string_view kScriptOpening = R"("""A repro from fxsleuth)";

} // namespace fxsleuth::minifier
