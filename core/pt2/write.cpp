#include "core/archive/zip_writer.h"
#include "core/pt2/encode.h"
#include "core/pt2/inert.h"
#include "core/pt2/pt2.h"
#include "core/pt2/pytree.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fxsleuth {
namespace {

struct Weight {
    std::string target;
    Tensor data;
    bool isParameter = false;
    bool requiresGrad = false;
};

/// torch keeps parameters and persistent buffers in the state dict, and the rest among the constants.
struct Payloads {
    std::vector<Weight> stateDict;
    std::vector<Weight> constants;
};

Payloads collectPayloads(const Graph& graph, size_t maxBytes) {
    Payloads payloads;
    std::map<std::string_view, const Tensor*> saved;
    for (const Input& input : graph.inputs) {
        if (input.kind == InputKind::Object) {
            throw Error("the custom object {} is a pickle, which fxsleuth does not pass on; export the model "
                        "without it",
                        printable(input.target));
        }
        const Tensor* data = graph.findWeight(input.name);
        if (data == nullptr || data->byteSize() > maxBytes)
            continue;
        // Old torch lists a tied weight twice under one name.
        if (const auto [earlier, isNew] = saved.emplace(input.target, data); !isNew) {
            if (earlier->second->storage().data() != data->storage().data())
                throw Error("two different weights have the name {}", quoteLiteral(input.target));
            continue;
        }
        const bool isParameter = input.kind == InputKind::Parameter;
        const bool isState = isParameter || (input.kind == InputKind::Buffer && input.isPersistent);
        // The whole storage stays, since as_strided can reach all of it and tied weights share it.
        (isState ? payloads.stateDict : payloads.constants)
            .push_back({input.target, data->storage().size() <= maxBytes ? *data : data->contiguous(),
                        isParameter, isParameter && graph.typeOf(input.name).requiresGrad});
    }
    return payloads;
}

/// Before torch 2.9: one file of torch.save.
std::vector<Buffer> pickled(const std::vector<Weight>& weights) {
    TorchFileWriter writer;
    writer.begin(TorchFileWriter::Container::Dict);
    for (const Weight& weight : weights) {
        writer.write(weight.target);
        if (weight.isParameter)
            writer.writeParameter(weight.data, weight.requiresGrad);
        else
            writer.write(weight.data);
    }
    writer.end();
    return writer.finish();
}

/// From torch 2.9 on: a raw file for each storage, and their index.
void addIndexed(ZipWriter& archive, const std::vector<Weight>& weights, const std::string& method,
                std::string_view kind, std::string_view stem) {
    const std::string folder = fmt::format("archive/data/{}/", kind);
    std::map<std::tuple<const std::byte*, size_t, DType>, std::string> files;
    std::vector<std::string> index;
    for (const auto& [target, data, isParameter, requiresGrad] : weights) {
        const Buffer& storage = data.storage();
        const auto [file, isNew] = files.try_emplace({storage.data(), storage.size(), data.dtype()},
                                                     fmt::format("{}_{}_{}", stem, method, files.size()));
        if (isNew)
            archive.add(folder + file->second,
                        {storage.slice(0, storage.size() - storage.size() % sizeOf(data.dtype()))});
        ValueType type = ValueType::of(data);
        type.requiresGrad = requiresGrad;
        index.push_back(
            fmt::format(R"({}:{{"path_name":"{}","is_param":{},"use_pickle":false,"tensor_meta":{}}})",
                        quoteLiteral(target), file->second, isParameter, pt2::encodeTensorType(type)));
    }
    archive.add(fmt::format("{}{}_{}_config.json", folder, method, kind),
                fmt::format(R"({{"config":{{{}}}}})", fmt::join(index, ",")));
}

struct Parts {
    std::string method;
    std::string graph;
    Payloads payloads;
    std::vector<Buffer> inputs;
};

/// Before torch 2.8.
void addFlatLayout(ZipWriter& archive, const Parts& parts, TorchRelease release) {
    archive.add("serialized_exported_program.json", parts.graph);
    archive.add("serialized_state_dict.pt", pickled(parts.payloads.stateDict));
    archive.add("serialized_constants.pt", pickled(parts.payloads.constants));
    archive.add("serialized_example_inputs.pt", parts.inputs);
    archive.add("version", release.isAtLeast(2, 7) ? "8.7" : release.isAtLeast(2, 6) ? "8.2" : "7.3");
}

void addFolderHeader(ZipWriter& archive) {
    archive.add("archive/archive_format", "pt2");
    archive.add("archive/archive_version", "0");
    archive.add("archive/.data/version", "6\n");
    archive.add("archive/byteorder", "little");
}

void addToFolders(ZipWriter& archive, const Parts& parts, TorchRelease release) {
    const std::string& method = parts.method;
    archive.add("archive/models/" + method + ".json", parts.graph);
    if (release.isAtLeast(2, 9)) {
        addIndexed(archive, parts.payloads.stateDict, method, "weights", "weight");
        addIndexed(archive, parts.payloads.constants, method, "constants", "tensor");
    } else {
        archive.add("archive/data/weights/" + method + ".pt", pickled(parts.payloads.stateDict));
        archive.add("archive/data/constants/" + method + ".pt", pickled(parts.payloads.constants));
    }
    archive.add("archive/data/sample_inputs/" + method + ".pt", parts.inputs);
}

Parts partsOf(const Program& program, const std::string& method, const Pt2WriteOptions& options) {
    validate(program.graph);
    pt2::requireInert(program);
    if (!pt2::isSafeInQuotes(method))
        throw Error("the method name {} cannot be written; rename it", quoteLiteral(method));
    const CallingConvention convention = pt2::portableConvention(program);
    Parts parts{method, pt2::encodeProgram(program, convention, options.release),
                collectPayloads(program.graph, options.maxWeightBytes)};
    if (program.exampleInputs)
        parts.inputs = pt2::saveInputs(*program.exampleInputs, convention.inputSpec);
    return parts;
}

} // namespace

void writePt2(const Program& program, const fs::path& path, const Pt2WriteOptions& options) {
    writePt2(std::vector{&program}, path, options);
}

void writePt2(const std::vector<const Program*>& programs, const fs::path& path,
              const Pt2WriteOptions& options) {
    const bool isFlat = programs.size() == 1 && !options.release.isAtLeast(2, 8);
    AtomicFile file(path, options.durability);
    ZipWriter archive([&](Bytes bytes) { file.write(bytes); });
    if (!isFlat)
        addFolderHeader(archive);
    for (const Program* program : programs) {
        // torch.export.load reads only the program that is named "model".
        const Parts parts = partsOf(*program, programs.size() == 1 ? "model" : program->method, options);
        (isFlat ? addFlatLayout : addToFolders)(archive, parts, options.release);
    }
    archive.finish();
    file.commit();
}

} // namespace fxsleuth
