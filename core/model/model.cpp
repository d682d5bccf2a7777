#include "core/model/model.h"

#include "core/model/inputs_file.h"
#include "core/model/seeded_inputs.h"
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
    if (options.takesAllMethods && options.method.empty()) {
        if (const std::vector<std::string> methods = listMethods(path); methods.size() > 1)
            return openTogether(path, methods, options);
    }
    Model model;
    model.m_path = path;
    model.m_options = options;
    model.m_options.operators = options.operators.resolved();
    model.m_modified = modificationTime(path);
    Program program = readPt2(path, {.method = options.method});
    if (!options.inputsFile.empty())
        program.exampleInputs = readInputsFile(options.inputsFile, program);
    else if (!program.exampleInputs && options.seedsInputs)
        model.seedInputs(program);
    model.m_program = std::make_shared<const Program>(std::move(program));
    return model;
}

Model Model::openTogether(const fs::path& path, const std::vector<std::string>& methods,
                          OpenOptions options) {
    if (!options.inputsFile.empty())
        throw Error("{} holds several programs, and --inputs is for one; choose it with --method",
                    printable(path.string()));
    std::vector<Model> models;
    for (const std::string& method : methods) {
        options.method = method;
        models.push_back(open(path, options));
    }
    return models.front().withOtherMethods({models.begin() + 1, models.end()});
}

std::vector<Model> Model::allMethods() const {
    std::vector<Model> methods{withOtherMethods({})};
    methods.insert(methods.end(), m_otherMethods.begin(), m_otherMethods.end());
    return methods;
}

Model Model::withOtherMethods(std::vector<Model> others) const {
    Model model = *this;
    model.m_otherMethods = std::move(others);
    return model;
}

bool Model::isOursFor(TorchRelease release) const {
    const auto isLiteral = [](const Input& input) { return input.literal.has_value(); };
    const bool isLoadable = m_release == release || (m_release.isAtLeast(2, 9) && release.isAtLeast(2, 9));
    return m_folder && isLoadable && !m_program->convention &&
           std::ranges::none_of(graph().inputs, isLiteral);
}

Model Model::store(Program program, OperatorSources operators, TorchRelease release) {
    Model model;
    model.m_release = release;
    model.m_options.operators = std::move(operators);
    model.m_folder = std::make_shared<const ScratchFolder>();
    model.m_path = model.m_folder->path() / "candidate.pt2";
    writePt2(program, model.m_path, {.durability = AtomicFile::Durability::Scratch, .release = release});
    model.m_modified = modificationTime(model.m_path);
    model.m_program = std::make_shared<const Program>(std::move(program));
    return model;
}

void Model::seedInputs(Program& program) {
    try {
        program.exampleInputs = makeSeededInputs(program);
        m_hasSeededInputs = true;
        program.warnings.emplace_back(
            "the file has no example inputs, so it runs on seeded ones; give real ones with --inputs IN.npz");
    } catch (const Error& error) {
        m_whyNotSeeded = fmt::format(", and none can be made, since {}", error.what());
    }
}

const std::vector<Datum>& Model::inputs() const {
    if (!m_program->exampleInputs)
        throw Error("{}", findObstacle().value());
    return *m_program->exampleInputs;
}

bool Model::isAsOnDisk() const {
    return m_options.inputsFile.empty() && m_options.method.empty() && !m_hasSeededInputs;
}

std::optional<std::string> Model::findObstacle() const {
    const std::string file = printable(m_path.string());
    for (const Input& input : graph().inputs) {
        if (input.kind == InputKind::Object) {
            return fmt::format("{} cannot run, since {} is a custom object ({}) that only its own code can "
                               "restore; export the model with plain tensors in its place",
                               file, printable(input.target),
                               printable(graph().typeOf(input.name).objectClass));
        }
        if (input.isWeight() && graph().findWeight(input.name) == nullptr) {
            return fmt::format("{} cannot run, since it has no plain data for the {} {}; export the model "
                               "with real weights, not meta tensors or tensor subclasses",
                               file, nameOf(input.kind), printable(input.target));
        }
    }
    if (m_program->exampleInputs)
        return std::nullopt;
    return fmt::format("{} has no example inputs that can be used{}; give some with --inputs IN.npz", file,
                       m_whyNotSeeded);
}

void Model::requireRunnable() const {
    if (const auto obstacle = findObstacle())
        throw Error("{}", *obstacle);
}

void Model::requireUnchanged() const {
    if (modificationTime(m_path) != m_modified)
        throw Error("{} has changed since it was opened; open it again", printable(m_path.string()));
}

Json Model::toRequest() const {
    requireUnchanged();
    const fs::path& inputs = m_options.inputsFile;
    return {{"path", fs::absolute(m_path).string()},
            {"method", m_options.method},
            {"seeded", m_hasSeededInputs},
            {"inputs", inputs.empty() ? "" : fs::absolute(inputs).string()}};
}

Model Model::fromRequest(const Json& request) {
    const auto text = [&](const char* key) { return request.at(key).get<std::string>(); };
    return open(text("path"), {.method = text("method"),
                               .inputsFile = text("inputs"),
                               .seedsInputs = request.at("seeded").get<bool>()});
}

} // namespace fxsleuth
