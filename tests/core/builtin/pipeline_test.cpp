#include "core/builtin/builder.h"
#include "core/builtin/pipeline/pipeline.h"
#include "core/process/scratch.h"

#include <gmock/gmock.h>

namespace fxsleuth::builtin {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Builds a tiny program, converts it and keeps every stage.
class Pipeline : public testing::Test {
protected:
    ValueRef input(const std::string& name, const Shape& shape, DType dtype = DType::Float32) {
        graph().inputs.push_back({.name = name});
        graph().types[name] = ValueType::tensor(dtype, shape);
        return {name};
    }

    ValueRef weight(const std::string& name, const Shape& shape, float element) {
        graph().addConstant(name, Tensor::of(shape, std::vector(elementCount(shape), element)));
        return {name};
    }

    ValueRef call(const std::string& name, const std::string& op, const ArgumentList& arguments,
                  const Shape& shape, DType dtype = DType::Float32) {
        graph().nodes.push_back(
            {.name = name, .op = op, .arguments = bindArguments(op, arguments), .results = {name}});
        graph().types[name] = ValueType::tensor(dtype, shape);
        return {name};
    }

    std::optional<Failure> convertReturning(const ArgumentList& outputs,
                                            Precision precision = Precision::Fp32) {
        for (const Argument& output : outputs)
            graph().outputs.push_back({.value = output});
        return convert(m_program, {.precision = precision}, artifact(),
                       {.onStageFinished = [this](const Stage& stage) { m_stages[stage.name] = stage; },
                        .onWarning = [this](const std::string& warning) { m_warnings.push_back(warning); }});
    }

    /// Each node of the stage as "operator <- origins".
    std::vector<std::string> outline(const std::string& stageName) const {
        std::vector<std::string> lines;
        for (const Node& node : stage(stageName).nodes) {
            lines.push_back(node.op + " <-");
            for (const std::string& origin : node.origins)
                lines.back() += " " + origin;
        }
        return lines;
    }

    Graph& graph() { return m_program.graph; }
    const Graph& stage(const std::string& name) const { return *m_stages.at(name).graph; }
    const std::vector<std::string>& warnings() const { return m_warnings; }
    fs::path artifact() const { return m_folder.path() / "model.tflite"; }

private:
    Program m_program;
    ScratchFolder m_folder;
    std::map<std::string, Stage> m_stages;
    std::vector<std::string> m_warnings;
};

TEST_F(Pipeline, AWriteThroughAViewBecomesAScatter) {
    const ValueRef copy = call("copy", "aten.clone.default", {input("x", {4})}, {4});
    call("write", "aten.relu_.default", {call("part", "aten.slice.Tensor", {copy, 0, 1, 3}, {2})}, {2});
    ASSERT_FALSE(convertReturning({copy}));

    EXPECT_THAT(outline("functionalise"),
                ElementsAre("aten.clone.default <- copy", "aten.slice.Tensor <- part",
                            "aten.relu.default <- write", "aten.slice_scatter.default <- write"));
    const Graph& functional = stage("functionalise");
    EXPECT_EQ(formatNode(functional, functional.nodes.back()),
              "%write_1: f32[4] = aten.slice_scatter.default(%copy, %write, dim=0, start=1, end=3, step=1)");
    EXPECT_EQ(functional.outputs[0].value.toValueName(), "write_1");
}

TEST_F(Pipeline, AWriteThroughAViewOfAnInputIsReturned) {
    const ValueRef view = call("view", "aten.view.default", {input("x", {4}), Shape{2, 2}}, {2, 2});
    ASSERT_FALSE(convertReturning({call("write", "aten.relu_.default", {view}, {2, 2})}));
    EXPECT_EQ(printGraph(stage("functionalise")).back().text,
              R"(return %write, %write_1 (input mutation "x"))");
}

TEST_F(Pipeline, AFusedNodeListsAllOfItsOrigins) {
    const Shape image{1, 2, 3, 3};
    const ValueRef two = weight("two", {2}, 2);
    const ValueRef conv =
        call("conv", "aten.conv2d.default", {input("x", image), weight("w", {2, 2, 1, 1}, 5)}, image);
    const ValueRef norm =
        call("norm", "aten.batch_norm.default",
             {conv, two, two, two, weight("variance", {2}, 16), false, 0.1, 0.0, false}, image);
    ASSERT_FALSE(convertReturning({call("relu", "aten.relu_.default", {norm}, image)}));

    const Graph& folded = stage("fold-batch-norm");
    const auto data = [&](const char* name) {
        return folded.findWeight(folded.nodes[0].argument(name).toValueName());
    };
    EXPECT_THAT(data("weight")->toDoubles(), testing::Each(2.5));
    EXPECT_THAT(data("bias")->toDoubles(), ElementsAre(1, 1));
    EXPECT_THAT(
        outline("fuse-activations"),
        ElementsAre("tfl.TRANSPOSE <- conv norm", "tfl.CONV_2D <- conv norm relu", "tfl.TRANSPOSE <- relu"));
}

TEST_F(Pipeline, DoesNotFuseAwayAValueThatIsReturned) {
    const ValueRef x = input("x", {2});
    const ValueRef sum = call("sum", "aten.add.Tensor", {x, x}, {2});
    ASSERT_FALSE(convertReturning({sum, call("relu", "aten.relu.default", {sum}, {2})}));
    EXPECT_THAT(outline("fuse-activations"), ElementsAre("tfl.ADD <- sum", "tfl.RELU <- relu"));
}

TEST_F(Pipeline, FoldsConstantsButNeitherRandomNorHugeOnes) {
    const ValueRef negated = call("negated", "aten.neg.default", {weight("w", {1}, 3)}, {1});
    const ValueRef huge = call("huge", "aten.expand.default", {negated, Shape{4096, 4096}}, {4096, 4096});
    const auto failure = convertReturning({huge, call("noise", "aten.rand_like.default", {negated}, {1})});
    EXPECT_THAT(outline("fold-constants"),
                ElementsAre("aten.expand.default <- huge", "aten.rand_like.default <- noise"));
    ASSERT_TRUE(failure);
    EXPECT_THAT(failure->nodes, ElementsAre("noise"));
}

TEST_F(Pipeline, ListsEveryDeclinedNodeWithItsSourceLine) {
    const ValueRef x = input("x", {2});
    const ValueRef zeta = call("zeta", "aten.special_zeta.default", {x, x}, {2});
    graph().nodes.back().metadata = std::make_shared<Metadata>(
        Metadata{{"stack_trace", "  File \"net.py\", line 7, in forward\n    y = zeta(x, x)\n"}});
    call("dead", "aten.special_zeta.default", {x, x}, {2});
    const ValueRef random = call("random", "aten.dropout.default", {zeta, 0.5, true}, {2});
    const ValueRef wide =
        call("wide", "aten.exp.default", {input("y", {2}, DType::Float64)}, {2}, DType::Float64);

    const auto failure = convertReturning({random, wide});
    ASSERT_TRUE(failure);
    EXPECT_EQ(failure->stage, "lower");
    EXPECT_EQ(failure->op, "aten.special_zeta.default");
    EXPECT_THAT(failure->nodes, ElementsAre("zeta", "random", "wide"));
    EXPECT_EQ(
        failure->message,
        "node zeta (aten.special_zeta.default): there is no lowering of aten.special_zeta.default to LiteRT\n"
        "  at net.py:7: y = zeta(x, x)\n"
        "node random (aten.dropout.default): it is random; export the model in eval mode\n"
        "node wide (aten.exp.default): LiteRT's EXP does not take float64");
    EXPECT_FALSE(fs::exists(artifact()));
}

TEST_F(Pipeline, Float16KeepsLiteralsAndTheLargestWeightThatFits) {
    const ValueRef scaled =
        call("scaled", "aten.mul.Tensor", {input("x", {2}), weight("w", {2}, 65519)}, {2});
    ASSERT_FALSE(
        convertReturning({call("shifted", "aten.add.Tensor", {scaled, 1e30}, {2})}, Precision::Fp16));
    EXPECT_THAT(outline("store-float16"),
                ElementsAre("tfl.DEQUANTIZE <- scaled", "tfl.MUL <- scaled", "tfl.ADD <- shifted"));
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Pipeline, Float16WarnsOfTheSmallestWeightThatOverflows) {
    const ValueRef scaled =
        call("scaled", "aten.mul.Tensor", {input("x", {2}), weight("w", {2}, -65520)}, {2});
    ASSERT_FALSE(convertReturning({scaled}, Precision::Fp16));
    EXPECT_THAT(warnings(), Contains(HasSubstr("the weight w of node scaled reaches 65520")));
    EXPECT_TRUE(fs::exists(artifact()));
}

TEST_F(Pipeline, KeepsADynamicShape) {
    const ValueRef x = input("x", {3});
    const ValueRef y = call("y", "aten.neg.default", {x}, {3});
    graph().types["x"].symbolic = graph().types["y"].symbolic =
        std::make_shared<SymbolicType>(SymbolicType{.sizes = {"s0"}});
    ASSERT_FALSE(convertReturning({y}));
    EXPECT_THAT(warnings(), IsEmpty());
    EXPECT_EQ(formatType(stage("lower").typeOf("y")), "f32[s0]");
}

TEST_F(Pipeline, AMalformedCallIsAFailureNotACrash) {
    const auto failure =
        convertReturning({call("bad", "aten.permute.default", {input("x", {2, 3}), Shape{0, 5}}, {3, 2})});
    ASSERT_TRUE(failure);
    EXPECT_THAT(failure->message, HasSubstr("node bad (aten.permute.default): a dimension is out of range"));
}

} // namespace
} // namespace fxsleuth::builtin
