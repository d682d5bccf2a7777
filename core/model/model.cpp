#include "core/model/model.h"

#include "core/model/inputs_file.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

fs::file_time_type modificationTime(const fs::path& path) {
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
}

} // namespace

Model Model::open(const fs::path& path, const OpenOptions& options) {
    Model model;
    model.m_modified = modificationTime(path);
    Program program = readPt2(path, {.method = options.method});
    if (!options.inputsFile.empty())
        program.exampleInputs = readInputsFile(options.inputsFile, program);
    model.m_program = std::make_shared<const Program>(std::move(program));
    model.m_path = path;
    model.m_options = options;
    return model;
}

Model Model::store(Program program) {
    Model model;
    model.m_folder = std::make_shared<const ScratchFolder>();
    model.m_path = model.m_folder->path() / "candidate.pt2";
    writePt2(program, model.m_path, {.durability = AtomicFile::Durability::Scratch});
    model.m_modified = modificationTime(model.m_path);
    model.m_program = std::make_shared<const Program>(std::move(program));
    return model;
}

const std::vector<Datum>& Model::inputs() const {
    if (!m_program->exampleInputs)
        throw Error("{} has no example inputs that can be used; give some with --inputs IN.npz",
                    printable(m_path.string()));
    return *m_program->exampleInputs;
}

Json Model::toRequest() const {
    if (modificationTime(m_path) != m_modified)
        throw Error("{} has changed since it was opened; open it again", printable(m_path.string()));
    const fs::path& inputs = m_options.inputsFile;
    return {{"path", fs::absolute(m_path).string()},
            {"method", m_options.method},
            {"inputs", inputs.empty() ? "" : fs::absolute(inputs).string()}};
}

Model Model::fromRequest(const Json& request) {
    const auto text = [&](const char* key) { return request.at(key).get<std::string>(); };
    return open(text("path"), {.method = text("method"), .inputsFile = text("inputs")});
}

} // namespace fxsleuth
