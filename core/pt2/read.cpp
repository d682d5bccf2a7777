#include "core/graph/example_inputs.h"
#include "core/pt2/decode.h"
#include "core/pt2/foreign_file.h"
#include "core/pt2/inert.h"
#include "core/pt2/pt2.h"
#include "core/pt2/pytree.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth {
namespace {

// A graph takes about 2.5 kB a node.
constexpr size_t kMaxJsonSize = 1'000'000'000;

/// Where the parts of one program are in an archive.
struct ProgramEntries {
    std::string method;
    std::string graph;
    std::string inputs;
    /// For weights and for constants: the pickle (before torch 2.9) and the index (since).
    struct Payload {
        std::string pickle;
        std::string index;
    } weights, constants;
};

std::vector<ProgramEntries> findPrograms(const ZipReader& archive) {
    constexpr std::string_view kFlatGraph = "serialized_exported_program.json";
    constexpr std::string_view kSuffix = ".json";
    std::vector<ProgramEntries> programs;
    for (const std::string& name : archive.names()) {
        const std::string folder = name.substr(0, name.rfind('/') + 1);
        const std::string file = name.substr(folder.size());
        if (file == kFlatGraph) {
            programs.push_back({"model",
                                name,
                                folder + "serialized_example_inputs.pt",
                                {folder + "serialized_state_dict.pt"},
                                {folder + "serialized_constants.pt"}});
        } else if (folder.ends_with("models/") && file.ends_with(kSuffix)) {
            const std::string root = folder.substr(0, folder.rfind("models/"));
            if (!archive.contains(root + "archive_format"))
                continue;
            const std::string method = file.substr(0, file.size() - kSuffix.size());
            const auto payload = [&](std::string_view kind) {
                const std::string stem = fmt::format("{}data/{}/{}", root, kind, method);
                return ProgramEntries::Payload{stem + ".pt", fmt::format("{}_{}_config.json", stem, kind)};
            };
            programs.push_back({method, name, fmt::format("{}data/sample_inputs/{}.pt", root, method),
                                payload("weights"), payload("constants")});
        }
    }
    return programs;
}

const ProgramEntries& chooseProgram(const std::vector<ProgramEntries>& programs, const std::string& method,
                                    const std::string& fileName) {
    if (method.empty() && programs.size() == 1)
        return programs.front();
    if (const auto found = std::ranges::find(programs, method, &ProgramEntries::method);
        found != programs.end())
        return *found;
    std::vector<std::string> methods;
    methods.reserve(programs.size());
    for (const ProgramEntries& program : programs)
        methods.push_back(printable(program.method));
    const std::string problem =
        method.empty() ? "holds several programs" : "has no program named " + printable(method);
    throw Error("{} {}; choose one with --method: {}", fileName, problem, fmt::join(methods, ", "));
}

/// Saved tensors by the attribute that held them.
using Payloads = std::unordered_map<std::string, Tensor>;

void readIndexedPayloads(const ZipReader& archive, const std::string& index, Payloads& payloads) {
    const std::string folder = index.substr(0, index.rfind('/') + 1);
    // Tied weights share a file, and must share a storage even if it has to be unpacked.
    std::unordered_map<std::string, Buffer> storages;
    for (const auto& [target, entry] : pt2::decodePayloadIndex(archive.read(index, kMaxJsonSize).text())) {
        const std::string name = folder + entry.fileName;
        if (!entry.type || !archive.contains(name))
            continue;
        if (!storages.contains(name))
            storages[name] = archive.map(name);
        const ValueType& type = *entry.type;
        // A weight on the meta device is saved as an empty file.
        if (storages[name].size() > 0 || elementCount(type.shape) == 0)
            payloads[target] = Tensor(type.dtype, type.shape, type.strides, type.offset, storages[name]);
    }
}

void readPickledPayloads(const Buffer& file, Payloads& payloads) {
    if (file.size() == 0)
        return;
    TorchFile saved(file);
    for (const auto& [key, value] : saved.root().entries) {
        if (const auto tensor = saved.tensorOf(*value))
            payloads[key->toString()] = *tensor;
    }
}

void attachWeights(const ZipReader& archive, const ProgramEntries& entries, Program& program) {
    Payloads payloads;
    for (const auto& [pickle, index] : {entries.weights, entries.constants}) {
        if (archive.contains(pickle))
            readPickledPayloads(archive.map(pickle), payloads);
        else if (archive.contains(index))
            readIndexedPayloads(archive, index, payloads);
    }
    Graph& graph = program.graph;
    std::vector<std::string_view> missing;
    for (const Input& input : graph.inputs) {
        if (!input.isWeight())
            continue;
        const auto found = payloads.find(input.target);
        if (found == payloads.end()) {
            missing.push_back(input.target);
            continue;
        }
        if (const auto problem = findTypeMismatch(graph.typeOf(input.name), found->second))
            throw Error("the weight {} {}", printable(input.target), *problem);
        graph.weights[input.name] = found->second;
    }
    if (!missing.empty()) {
        program.warnings.push_back(fmt::format(
            "the file has no plain data for {} (the first is {}), so it can be viewed but not run",
            countOf(missing.size(), "weight"), printable(missing.front())));
    }
}

/// Inputs that we cannot use are no reason not to open the graph.
void attachExampleInputs(const ZipReader& archive, const ProgramEntries& entries, Program& program) {
    if (program.graph.userInputs().empty()) {
        program.exampleInputs.emplace();
        return;
    }
    if (!program.convention || !archive.contains(entries.inputs))
        return;
    const Buffer file = archive.map(entries.inputs);
    if (file.size() == 0)
        return;
    try {
        TorchFile saved(file);
        std::vector<Datum> inputs = pt2::flattenInputs(saved, program.convention->inputSpec);
        requireMatchingInputs(program, inputs);
        program.exampleInputs = std::move(inputs);
    } catch (const Error& error) {
        program.warnings.push_back(fmt::format("the saved example inputs cannot be used: {}", error.what()));
    }
}

/// Puts an Error from deep in a parser into the user's terms.
template <typename Read>
auto blamingFile(const std::string& fileName, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error("cannot read {}: {}; copy or export it again", fileName, printable(error.what()));
    }
}

} // namespace

Program parsePt2(const Buffer& file, const std::string& fileName, const Pt2ReadOptions& options) {
    std::optional<ZipReader> archive;
    std::vector<ProgramEntries> programs;
    if (ZipReader::hasSignature(file)) {
        archive = blamingFile(fileName, [&] { return ZipReader(file); });
        programs = findPrograms(*archive);
    }
    if (programs.empty())
        throw Error("{} is {}", fileName, pt2::describeForeignFile(file));
    const ProgramEntries& entries = chooseProgram(programs, options.method, fileName);
    return blamingFile(fileName, [&] {
        Program program = pt2::decodeProgram(archive->read(entries.graph, kMaxJsonSize).text());
        program.method = entries.method;
        attachWeights(*archive, entries, program);
        pt2::renameUnsafeAttributes(program);
        attachExampleInputs(*archive, entries, program);
        return program;
    });
}

std::vector<std::string> listMethods(const fs::path& path) try {
    std::vector<std::string> methods;
    for (const ProgramEntries& program : findPrograms(ZipReader(mapFile(path))))
        methods.push_back(program.method);
    return methods;
} catch (const Error&) {
    return {};
}

Program readPt2(const fs::path& path, const Pt2ReadOptions& options) {
    return parsePt2(mapFile(path), printable(path.string()), options);
}

} // namespace fxsleuth
