#include "minifier/repro/script_files.h"

#include "core/archive/torch_file.h"
#include "core/pt2/pt2.h"
#include "minifier/repro/repro.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// An external converter gets tensors by position, even from a program that could not be cut.
void dropAllButTensorPorts(Program& program) {
    if (program.exampleInputs) {
        const std::vector<const Input*> inputs = program.graph.userInputs();
        for (size_t i = inputs.size(); i-- > 0;) {
            if (inputs[i]->literal)
                program.exampleInputs->erase(program.exampleInputs->begin() + i);
        }
    }
    std::erase_if(program.graph.inputs, [](const Input& input) { return input.literal.has_value(); });
    std::erase_if(program.graph.outputs, [](const Output& output) { return !output.value.as<ValueRef>(); });
    program.convention.reset();
}

} // namespace

void writeProgram(const Model& model, const HuntResult& result, const fs::path& file,
                  AtomicFile::Durability durability) {
    std::vector<Program> programs;
    for (const Model& method : model.allMethods())
        programs.push_back(method.program());
    if (callsConverter(result.settings))
        std::ranges::for_each(programs, dropAllButTensorPorts);
    std::vector<const Program*> addresses(programs.size());
    std::ranges::transform(programs, addresses.begin(), [](const Program& program) { return &program; });
    writePt2(addresses, file, {.durability = durability, .release = result.release});
}

void writeScript(const Script& script, const fs::path& folder, AtomicFile::Durability durability) {
    AtomicFile text(folder / kScriptFile, durability);
    text.write(script.text);
    text.commit();
    if (script.data.empty())
        return;

    TorchFileWriter writer;
    writer.begin(TorchFileWriter::Container::Dict);
    for (const auto& [name, tensor] : script.data) {
        writer.write(name);
        writer.write(tensor);
    }
    writer.end();
    AtomicFile data(folder / kDataFile, durability);
    for (const Buffer& part : writer.finish())
        data.write(part.bytes());
    data.commit();
}

} // namespace fxsleuth::minifier
