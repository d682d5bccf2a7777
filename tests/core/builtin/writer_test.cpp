#include "core/artifact/artifact.h"
#include "core/builtin/file/writer.h"
#include "core/converter/litert_runtime.h"
#include "core/process/scratch.h"
#include "core/support/error.h"

#include <gmock/gmock.h>

namespace fxsleuth::builtin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

/// Adds a 2 × 2 weight to its input.
Graph adding(const Tensor& weight) {
    Graph graph;
    graph.inputs.push_back({.name = "x"});
    graph.addConstant("w", weight);
    graph.types["x"] = graph.types["y"] = ValueType::tensor(DType::Float32, {2, 2});
    graph.nodes.push_back({.name = "y",
                           .op = "tfl.ADD",
                           .arguments = {{"", ValueRef{"x"}}, {"", ValueRef{"w"}}},
                           .results = {"y"}});
    graph.outputs.push_back({.value = ValueRef{"y"}});
    return graph;
}

Tensor square(std::vector<float> elements) {
    return Tensor::of({2, 2}, std::move(elements));
}

Tensor transposed(const Tensor& matrix) {
    return {matrix.dtype(), matrix.shape(), {1, 2}, 0, matrix.storage()};
}

TfliteFile layOutAlone(const Graph& graph, const FileFormat& format = {}) {
    return layOutFile({{"only", &graph, {"y"}}}, format);
}

TEST(Writer, PutsTheWeightsOfALargeModelOutsideTheFlatbuffer) {
    const ScratchFolder folder;
    const fs::path path = folder.path() / "model.tflite";
    const Graph first = adding(square({1, 2, 3, 4}));
    const Graph second = adding(transposed(square({5, 6, 7, 8})));
    const std::vector<Signature> signatures{{"first", &first, {"y"}}, {"second", &second, {"y"}}};
    EXPECT_THAT(layOutFile(signatures, {}).head.text(), Not(HasSubstr("outside flatbuffers")));
    const TfliteFile file = layOutFile(signatures, {.flatbufferLimit = 100});
    EXPECT_THAT(file.head.text(), HasSubstr("outside flatbuffers"));
    writeTflite(file, path);

    LiteRtRuntime runtime({}, false);
    const auto run = [&](const std::string& method) {
        const RunRequest request{.inputs = {square({10, 10, 10, 10})}, .outputCount = 1, .method = method};
        return runtime.run(path, request, {}).outputs.at(0).toDoubles();
    };
    EXPECT_THAT(run("first"), ElementsAre(11, 12, 13, 14));
    EXPECT_THAT(run("second"), ElementsAre(15, 17, 16, 18));
    EXPECT_THAT(readArtifact(path).methods.at(1).graph.weights.begin()->second.toDoubles(),
                ElementsAre(5, 7, 6, 8));
}

TEST(Writer, RefusesALargeCircleModel) {
    EXPECT_THAT([] { layOutAlone(adding(square({1, 2, 3, 4})), {.isCircle = true, .flatbufferLimit = 100}); },
                ThrowsMessage<Error>(HasSubstr("2 GB")));
}

TEST(Writer, StoresEqualWeightsOnceWhateverTheirStrides) {
    const Graph plain = adding(square({1, 2, 3, 4}));
    const Graph strided = adding(transposed(square({1, 3, 2, 4})));
    const Graph other = adding(transposed(*plain.findWeight("w")));
    EXPECT_EQ(
        layOutFile({{"a", &plain, {"y"}}, {"b", &strided, {"y"}}, {"c", &other, {"y"}}}, {}).weights.size(),
        2);
}

TEST(Writer, TellsApartWeightsThatDifferInOneElement) {
    std::vector<float> elements(1000);
    const Graph zeros = adding(Tensor::of({1000}, elements));
    elements[1] = 1;
    const Graph nearlyZeros = adding(Tensor::of({1000}, elements));
    EXPECT_EQ(layOutFile({{"a", &zeros, {"y"}}, {"b", &nearlyZeros, {"y"}}}, {}).weights.size(), 2);
}

TEST(Writer, RejectsATensorThatContradictsItsShapeSignature) {
    const auto faultWith = [](const ValueType& type) -> std::string {
        Graph graph = adding(square({1, 2, 3, 4}));
        graph.types["w"] = type;
        try {
            layOutAlone(graph);
        } catch (const std::logic_error& error) {
            return error.what();
        }
        return "none";
    };
    const auto sizes = [](std::vector<std::string> all) {
        return std::make_shared<const SymbolicType>(SymbolicType{.sizes = std::move(all)});
    };
    const auto threeScales = std::make_shared<const QuantisationGrid>(QuantisationGrid{{1, 1, 1}, {0, 0, 0}});
    EXPECT_THAT(faultWith({.shape = {2, 3}}), HasSubstr("data that does not fit"));
    EXPECT_THAT(faultWith({.shape = {2, 2}, .symbolic = sizes({"s0", ""})}),
                HasSubstr("data that does not fit"));
    EXPECT_THAT(faultWith({.shape = {2, 2}, .symbolic = sizes({""})}), HasSubstr("different ranks"));
    EXPECT_THAT(faultWith({.shape = {2, 2}, .quantisation = threeScales}), HasSubstr("scales"));
}

} // namespace
} // namespace fxsleuth::builtin
