#pragma once

#include <filesystem>
#include <string_view>

namespace fxsleuth::test {

/// One of the small programs under tests/data/pt2, as the given torch saved it.
std::filesystem::path featureProgram(std::string_view name, std::string_view torchVersion = "2.14");

/// A small converted model under tests/data/artifacts; with no name, that folder.
std::filesystem::path artifactFile(std::string_view fileName = {});

/// A file that ./dev test exported into the corpus: "resnet18.core.pt2".
std::filesystem::path corpusFile(std::string_view fileName);

} // namespace fxsleuth::test
