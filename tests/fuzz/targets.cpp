#include "tests/fuzz/targets.h"

#include "core/archive/npz.h"
#include "core/archive/zip_writer.h"
#include "core/artifact/artifact.h"
#include "core/graph/expression.h"
#include "core/graph/graph_index.h"
#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/pt2/decode.h"
#include "core/pt2/encode.h"
#include "core/pt2/inert.h"
#include "core/pt2/pt2.h"
#include "core/pt2/pytree.h"
#include "core/support/error.h"
#include "tests/support/test_data.h"

#include <array>

namespace fxsleuth::fuzz {
namespace {

// A stride of zero lets a few bytes describe any number of elements.
constexpr int64_t kMaxElementsToRead = 10'000;

void readElements(const Tensor& tensor) {
    if (tensor.count() <= kMaxElementsToRead)
        tensor.toDoubles();
}

std::vector<Buffer> featureFiles() {
    std::vector<Buffer> files;
    for (const char* version : {"2.5", "2.8", "2.14"}) {
        for (const auto& entry : fs::directory_iterator(test::featureProgram("cnn", version).parent_path())) {
            if (entry.path().extension() == ".pt2")
                files.push_back(mapFile(entry.path()));
        }
    }
    return files;
}

void collectEntries(const Buffer& file, std::string_view suffix, std::vector<std::string>& found) {
    const ZipReader archive(file);
    for (const std::string& name : archive.names()) {
        const Buffer entry = archive.read(name);
        if (name.ends_with(suffix))
            found.emplace_back(entry.text());
        else if (ZipReader::hasSignature(entry))
            collectEntries(entry, suffix, found);
    }
}

std::vector<std::string> entriesEndingWith(std::initializer_list<std::string_view> suffixes) {
    std::vector<std::string> found;
    for (const Buffer& file : featureFiles()) {
        for (const std::string_view suffix : suffixes)
            collectEntries(file, suffix, found);
    }
    return found;
}

/// The ZIP reader, the three layouts, the index of weights, and the example inputs.
void runArchive(const Buffer& input) {
    const Program program = parsePt2(input, "fuzzed.pt2");
    for (const auto& [name, weight] : program.graph.weights)
        readElements(weight);
    for (const Tensor& tensor : tensorsIn(program.exampleInputs.value_or(std::vector<Datum>())))
        readElements(tensor);
}

/// Zero checksums go unchecked, which lets a mutation reach what is inside an entry.
std::vector<std::string> archiveSeeds() {
    constexpr size_t kChecksumOffset = 16;
    std::vector<std::string> seeds;
    for (const Buffer& file : featureFiles()) {
        std::string& seed = seeds.emplace_back(file.text());
        for (size_t at = seed.find("PK\1\2"); at != std::string::npos; at = seed.find("PK\1\2", at + 1))
            seed.replace(at + kChecksumOffset, 4, 4, '\0');
    }
    seeds.emplace_back(
        mapFile(test::featureProgram("cnn").parent_path().parent_path().parent_path() / "deflated.pt2")
            .text());
    return seeds;
}

void visitObjects(TorchFile& file, const pickle::Object& object, int& budget) {
    if (--budget < 0)
        return;
    if (const auto tensor = file.tensorOf(object))
        readElements(*tensor);
    object.find(std::string("bias"));
    for (const pickle::Object* item : object.items)
        visitObjects(file, *item, budget);
    for (const auto& [key, value] : object.entries)
        visitObjects(file, *value, budget);
}

void runPickle(const Buffer& input) {
    std::string bytes;
    ZipWriter archive([&](Bytes part) { bytes.append(Buffer({}, part).text()); });
    archive.add("archive/data.pkl", input.text());
    static const std::string storage(2048, '\1');
    for (int key = 0; key < 10; ++key)
        archive.add(fmt::format("archive/data/{}", key), storage);
    archive.finish();
    TorchFile file(Buffer::copyOf(bytesOf(bytes)));
    int budget = 500;
    visitObjects(file, file.root(), budget);
}

/// A program's JSON, and the pytree specs, stack traces and module stacks inside it.
void runProgram(const Buffer& input) {
    const Program program = pt2::decodeProgram(input.text());
    const GraphIndex index(program.graph);
    for (const Node& node : program.graph.nodes) {
        moduleStack(node);
        userSourceLine(node);
    }
    printGraph(program.graph);
    formatCall(program);
    pt2::requireInert(program);
    const std::string json = pt2::encodeProgram(program, pt2::portableConvention(program), {});
    if (pt2::decodeProgram(json).graph.nodes.size() != program.graph.nodes.size())
        throw std::logic_error("a program lost nodes on being written");
}

void runNpy(const Buffer& input) {
    readElements(parseNpy(input));
}

std::vector<std::string> npySeeds() {
    std::vector<std::string> seeds;
    for (const char* name : {"dtypes_and_odd_shapes", "several_results"})
        collectEntries(mapFile(test::featureProgram(name).replace_extension(".npz")), ".npy", seeds);
    return seeds;
}

void runExpression(const Buffer& input) {
    const Expression expression = Expression::parse(input.text());
    expression.toText();
    expression.evaluate([](const std::string&) { return 3; });
    const auto again = Expression::tryParse(expression.toSymPy());
    if (again && again->toSymPy() != expression.toSymPy())
        throw std::logic_error("an expression changed on being written");
}

std::vector<std::string> expressionSeeds() {
    return {"Add(Mul(Integer(2), Symbol('s0', positive=True, integer=True)), Integer(-1))",
            "Max(Float('1.5e-3', precision=53), Rational(1, 2), int_oo)", "(s0//2 - 1)**2 % 3",
            "(u0 >= 0) & ~Eq(u0/4, 2.5) | True"};
}

/// A .tflite, a .circle or a .pte, with the delegates inside it.
void runArtifact(const Buffer& input) {
    for (const Program& method : parseArtifact(input, test::artifactFile("fuzzed.pte")).methods) {
        try {
            validate(method.graph);
        } catch (const Error& error) {
            throw std::logic_error(fmt::format("an artifact gave an invalid graph: {}", error.what()));
        }
        printGraph(method.graph);
        for (const auto& [name, weight] : method.graph.weights)
            readElements(weight);
    }
}

std::vector<std::string> artifactSeeds() {
    std::vector<std::string> seeds;
    for (const auto& entry : fs::directory_iterator(test::artifactFile())) {
        if (entry.is_regular_file() && artifactFormatOf(mapFile(entry.path())))
            seeds.emplace_back(mapFile(entry.path()).text());
    }
    return seeds;
}

constexpr std::array kTargets{
    Target{"archive", runArchive, archiveSeeds},
    Target{"pickle", runPickle, [] { return entriesEndingWith({"data.pkl"}); }},
    Target{"program", runProgram, [] { return entriesEndingWith({"model.json", "program.json"}); }},
    Target{"npy", runNpy, npySeeds},
    Target{"expression", runExpression, expressionSeeds},
    Target{"artifact", runArtifact, artifactSeeds},
};

} // namespace

std::span<const Target> allTargets() {
    return kTargets;
}

} // namespace fxsleuth::fuzz
