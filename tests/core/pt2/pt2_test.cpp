#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/process/scratch.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

#include <random>

namespace fxsleuth {
namespace {

using test::corpusFile;
using test::featureProgram;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Pt2, ReadsTheSignatureAndTheNodes) {
    const Program program = readPt2(featureProgram("every_state_kind"));
    std::vector<std::string> lines;
    for (const Line& line : printGraph(program.graph))
        lines.push_back(line.text);
    EXPECT_THAT(lines,
                ElementsAre(R"(%p_fc_weight: f32[3, 3] = parameter "fc.weight")",
                            R"(%p_fc_bias: f32[3] = parameter "fc.bias")",
                            R"(%b_kept: f32[3] = buffer "kept")",
                            R"(%b_transient: f32[3] = non-persistent buffer "transient")",
                            HasSubstr(R"(%c_plain: f32[3] = constant tensor "plain")"),
                            "%inputs_0: f32[2, 3] = user input",
                            "%linear: f32[2, 3] = aten.linear.default(%inputs_0, %p_fc_weight, %p_fc_bias)",
                            "%mul: f32[2, 3] = aten.mul.Tensor(%linear, %b_kept)",
                            "%add: f32[2, 3] = aten.add.Tensor(%mul, %b_transient)",
                            "%sub: f32[2, 3] = aten.sub.Tensor(%add, %c_plain)", "return %sub"));
    EXPECT_EQ(program.graph.weights.size(), 5);
    EXPECT_THAT(program.warnings, testing::IsEmpty());
}

TEST(Pt2, ReadsModuleStacksAndSourceLines) {
    const Program program = readPt2(corpusFile("resnet18.pt2"));
    const Node& secondRelu = *std::ranges::find(program.graph.nodes, "relu__2", &Node::name);
    const std::vector<ModuleFrame> modules = moduleStack(secondRelu);
    ASSERT_EQ(modules.size(), 4);
    EXPECT_EQ(modules[2].type, "torchvision.models.resnet.BasicBlock");
    EXPECT_EQ(modules[3].path, "layer1.0.relu");
    EXPECT_EQ(modules[3].call, 1);
    EXPECT_THAT(userSourceLine(secondRelu)->file, testing::EndsWith("torchvision/models/resnet.py"));
}

TEST(Pt2, FlattensNestedAndKeywordInputs) {
    const auto inputs = readPt2(featureProgram("nested_and_keyword_inputs")).exampleInputs.value();
    ASSERT_EQ(inputs.size(), 5);
    EXPECT_EQ(tensorsIn(inputs).size(), 3);
    EXPECT_EQ(std::get<int64_t>(inputs[2]), 3);
    EXPECT_EQ(std::get<std::string>(inputs[4]), "tanh");
}

TEST(Pt2, KeepsOriginsAndDropsLargeWeightsOnRequest) {
    Program program = readPt2(featureProgram("cnn"));
    program.graph.nodes[0].origins = {"a", "b"};
    const ScratchFolder folder;
    writePt2(program, folder.path() / "stage.pt2", {.maxWeightBytes = 64});
    const Program copy = readPt2(folder.path() / "stage.pt2");
    EXPECT_THAT(copy.graph.nodes[0].origins, ElementsAre("a", "b"));
    EXPECT_EQ(copy.graph.findWeight("p_0_weight"), nullptr);
    EXPECT_EQ(copy.graph.findWeight("p_0_bias")->toDoubles(),
              program.graph.findWeight("p_0_bias")->toDoubles());
}

TEST(Pt2, WritesBackWhatItRead) {
    const ScratchFolder folder;
    size_t files = 0;
    for (const auto& entry :
         fs::recursive_directory_iterator(featureProgram("cnn").parent_path().parent_path())) {
        if (entry.path().extension() != ".pt2")
            continue;
        SCOPED_TRACE(entry.path().string());
        const Program program = readPt2(entry.path());
        writePt2(program, folder.path() / "copy.pt2", {.durability = AtomicFile::Durability::Scratch});
        const Program copy = readPt2(folder.path() / "copy.pt2");
        EXPECT_EQ(toText(printGraph(copy.graph)), toText(printGraph(program.graph)));
        EXPECT_THAT(copy.warnings, testing::IsEmpty());
        for (const auto& [name, weight] : program.graph.weights) {
            EXPECT_EQ(copy.graph.weights.at(name).toDoubles(), weight.toDoubles());
            EXPECT_EQ(copy.graph.weights.at(name).strides(), weight.strides());
        }
        ++files;
    }
    EXPECT_EQ(files, 152);
}

TEST(Pt2, EveryTruncationIsAnError) {
    const Buffer file = mapFile(featureProgram("branch"));
    for (size_t size = 0; size < file.size(); size += 37)
        EXPECT_THROW(parsePt2(file.slice(0, size), "cut.pt2"), Error) << size;
}

TEST(Pt2, DamageToTheGraphIsAnErrorNotAnotherGraph) {
    const Buffer file = mapFile(featureProgram("cnn"));
    const size_t graphStart = file.text().find(R"({"graph_module")");
    std::mt19937 random(1);
    for (int round = 0; round < 50; ++round) {
        std::vector<std::byte> bytes(file.bytes().begin(), file.bytes().end());
        bytes[graphStart + random() % 5000] ^= std::byte{1};
        EXPECT_THROW(parsePt2(Buffer::owning(bytes), "damaged.pt2"), Error);
    }
}

} // namespace
} // namespace fxsleuth
