#include "core/archive/zip_writer.h"
#include "core/pt2/encode.h"
#include "core/pt2/pt2.h"
#include "core/pt2/pytree.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fxsleuth {
namespace {

/// torch keeps parameters and persistent buffers in the state dict, and the rest among the constants.
bool isInStateDict(const Input& input) {
    return input.kind == InputKind::Parameter || (input.kind == InputKind::Buffer && input.isPersistent);
}

/// Writes the state dict or the constants: a raw file for each storage, and their index.
void writePayloads(ZipWriter& archive, const Graph& graph, bool stateDict, const Pt2WriteOptions& options) {
    const std::string_view kind = stateDict ? "weights" : "constants";
    const std::string folder = fmt::format("archive/data/{}/", kind);
    std::map<std::tuple<const std::byte*, size_t, DType>, std::string> files;
    std::vector<std::string> index;
    for (const Input& input : graph.inputs) {
        const Tensor* weight = graph.findWeight(input.name);
        if (weight == nullptr || isInStateDict(input) != stateDict ||
            weight->byteSize() > options.maxWeightBytes)
            continue;
        // The whole storage stays, since as_strided can reach all of it and tied weights share it.
        const bool keepsStorage = weight->storage().size() <= options.maxWeightBytes;
        const Tensor data = keepsStorage ? *weight : weight->contiguous();
        const std::string fresh = fmt::format("{}_{}", stateDict ? "weight" : "tensor", index.size());
        const std::tuple key(data.storage().data(), data.storage().size(), data.dtype());
        const std::string file = keepsStorage ? files.try_emplace(key, fresh).first->second : fresh;
        if (file == fresh) {
            const size_t elementSize = sizeOf(data.dtype());
            archive.add(folder + file,
                        {data.storage().slice(0, data.storage().size() / elementSize * elementSize)});
        }
        ValueType type = ValueType::of(data);
        type.requiresGrad = input.kind == InputKind::Parameter && graph.typeOf(input.name).requiresGrad;
        index.push_back(
            fmt::format(R"({}:{{"path_name":"{}","is_param":{},"use_pickle":false,"tensor_meta":{}}})",
                        quoteLiteral(input.target), file, input.kind == InputKind::Parameter,
                        pt2::encodeTensorType(type)));
    }
    archive.add(fmt::format("{}model_{}_config.json", folder, kind),
                fmt::format(R"({{"config":{{{}}}}})", fmt::join(index, ",")));
}

} // namespace

void writePt2(const Program& program, const fs::path& path, const Pt2WriteOptions& options) {
    validate(program.graph);
    const CallingConvention convention = pt2::portableConvention(program);
    AtomicFile file(path, options.durability);
    ZipWriter archive([&](Bytes bytes) { file.write(bytes); });
    archive.add("archive/archive_format", "pt2");
    archive.add("archive/archive_version", "0");
    archive.add("archive/.data/version", "6\n");
    archive.add("archive/byteorder", "little");
    // torch.export.load reads only the program that is named "model".
    archive.add("archive/models/model.json", pt2::encodeProgram(program, convention));
    writePayloads(archive, program.graph, true, options);
    writePayloads(archive, program.graph, false, options);
    archive.add("archive/data/sample_inputs/model.pt",
                program.exampleInputs ? pt2::saveInputs(*program.exampleInputs, convention.inputSpec)
                                      : std::vector<Buffer>());
    archive.finish();
    file.commit();
}

} // namespace fxsleuth
