#include "core/artifact/artifact.h"

#include "core/artifact/readers.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace fxsleuth {

std::string_view nameOf(ArtifactFormat format) {
    switch (format) {
    case ArtifactFormat::Tflite: return "LiteRT";
    case ArtifactFormat::Circle: return "Circle";
    case ArtifactFormat::Pte: return "ExecuTorch";
    }
    return {};
}

size_t ArtifactContents::indexOf(std::string_view method) const {
    std::string names;
    for (size_t i = 0; i < methods.size(); ++i) {
        if (methods[i].method == method)
            return i;
        names += (i == 0 ? "" : ", ") + quoteLiteral(methods[i].method);
    }
    throw Error("the artifact has no method {}; choose from: {}", quoteLiteral(method), names);
}

std::optional<ArtifactFormat> artifactFormatOf(const Buffer& file) {
    const std::string_view identifier = artifact::identifierOf(file);
    if (identifier == "TFL3")
        return ArtifactFormat::Tflite;
    if (identifier == "CIR0")
        return ArtifactFormat::Circle;
    if (identifier == "ET12")
        return ArtifactFormat::Pte;
    return std::nullopt;
}

ArtifactContents readArtifact(const fs::path& path) {
    return parseArtifact(mapFile(path), path);
}

ArtifactContents parseArtifact(const Buffer& file, const fs::path& path) {
    const std::optional<ArtifactFormat> format = artifactFormatOf(file);
    if (!format)
        throw Error("{} is no .tflite, .circle or .pte file: its header has none of their identifiers",
                    printable(path.string()));
    artifact::Reading reading{path, file, artifact::Budget(file.size()), {.format = *format}};
    try {
        if (format == ArtifactFormat::Pte)
            artifact::readPte(reading);
        else
            artifact::readTflite(reading);
        if (reading.contents.methods.empty())
            throw Error("it holds no graph");
    } catch (const Error& error) {
        throw Error("cannot read {}: {}; copy or convert it again", printable(path.string()), error.what());
    }
    return std::move(reading.contents);
}

} // namespace fxsleuth
