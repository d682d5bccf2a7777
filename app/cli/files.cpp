#include "app/cli/files.h"

#include "app/cli/console.h"

namespace fxsleuth::cli {
namespace {

void refuseArtifact(const fs::path& path) {
    // FlatBuffers keep a four-letter identifier after their first four bytes.
    const Buffer file = mapFile(path);
    const std::string_view identifier = file.size() >= 8 ? file.text().substr(4, 4) : "";
    for (const auto& [known, format] :
         {std::pair{"TFL3", "LiteRT"}, {"CIR0", "Circle"}, {"ET12", "ExecuTorch"}}) {
        if (identifier == known) {
            throw Error(
                "{} is a converted model ({}), which fxsleuth cannot read; name the .pt2 that it came from",
                path.string(), format);
        }
    }
}

} // namespace

Model openModel(const Options& options) {
    refuseArtifact(options.file);
    Model model = Model::open(options.file, options.open);
    printWarnings(model.program().warnings);
    return model;
}

void refuseToOverwriteInputs(const Options& options, const fs::path& output) {
    for (const fs::path& input : {options.file, options.open.inputsFile}) {
        std::error_code ignored;
        if (fs::equivalent(input, output, ignored))
            throw Error("cannot write {}: it is an input of this command; choose another name",
                        output.string());
    }
}

} // namespace fxsleuth::cli
