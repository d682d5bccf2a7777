#include "core/graph/graph_index.h"
#include "core/tensor/compare.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/tensor_edits.h"
#include "tests/minifier/programs.h"
#include "tests/minifier/workbench.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace fxsleuth::minifier {
namespace {

using test::failsIf;
using test::noise;
using test::Sketch;
using test::Workbench;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const test::Fault kAlways = failsIf([](const Program&) { return true; });

std::vector<std::string> nodeNames(const Graph& graph) {
    std::vector<std::string> names(graph.nodes.size());
    std::ranges::transform(graph.nodes, names.begin(), &Node::name);
    return names;
}

Program negation(const Tensor& x) {
    Sketch sketch;
    return sketch.returning({sketch.call("neg", "neg.default", {{"self", sketch.input("x", x)}})});
}

Program convolution(int64_t groups) {
    Sketch sketch;
    return sketch.returning({sketch.call("conv", "conv2d.default",
                                         {{"input", sketch.input("x", noise({1, 32, 28, 28}))},
                                          {"weight", sketch.weight("w", noise({32, 32 / groups, 3, 3}))},
                                          {"bias", sketch.weight("b", noise({32}))},
                                          {"stride", Shape{2, 2}},
                                          {"groups", groups}})});
}

Failure mismatch(const std::string& type, double error) {
    const Tensor wrong = Tensor::of<double>({1}, {1 + error});
    return {.kind = Failure::Kind::Mismatch,
            .type = type,
            .message = compare(Tensor::of<double>({1}, {1}), wrong, {}).description};
}

Program chain() {
    test::ProgramBuilder builder;
    const std::string inner = builder.add(builder.call("relu.default", builder.call("neg.default", "x")),
                                          builder.call("sin.default", "p_w"));
    return builder.returning({builder.call("abs.default", builder.call("cos.default", inner))});
}

/// Whether `abs` still depends on `neg`.
bool linksEnds(const Program& program) {
    std::set<std::string> reached{"neg"};
    for (const Node& node : program.graph.nodes) {
        if (std::ranges::any_of(node.operands(), [&](const auto& value) { return reached.contains(value); }))
            reached.insert(node.name);
    }
    return reached.contains("abs");
}

TEST(Bypass, DropsInnerNodesWithWhatOnlyTheyNeeded) {
    Workbench bench(chain(), failsIf(linksEnds));
    bypassNodes(bench.workpiece, {});
    EXPECT_THAT(nodeNames(bench.graph()), ElementsAre("neg", "abs"));
    EXPECT_THAT(tensorInputs(bench.workpiece.program()), ElementsAre("x"));
    EXPECT_EQ(bench.trials, 1);
}

TEST(Bypass, KeepsPinnedAndNeededNodes) {
    Workbench bench(chain(), failsIf([](const Program& program) {
                        return GraphIndex(program.graph).findNode("cos").has_value();
                    }));
    bypassNodes(bench.workpiece, {"relu", "sin"});
    EXPECT_THAT(nodeNames(bench.graph()), testing::UnorderedElementsAre("neg", "relu", "sin", "cos", "abs"));
}

TEST(Bypass, SpendsNoTrialWithoutAnInnerNode) {
    Workbench bench(convolution(1), kAlways);
    bypassNodes(bench.workpiece, {});
    EXPECT_EQ(bench.trials, 0);
}

TEST(Shrink, KeepsKernelsAndGroupsAndNoAxisFallsToOne) {
    for (const auto& [groups, channels, filter] :
         {std::tuple<int64_t, int64_t, int64_t>{1, 2, 2}, {32, 2, 1}, {4, 4, 2}}) {
        Workbench bench(convolution(groups), kAlways);
        shrink(bench.workpiece, bench.findings);
        EXPECT_THAT(bench.data("x").shape(), ElementsAre(1, channels, 5, 5));
        EXPECT_THAT(bench.data("w").shape(), ElementsAre(channels, filter, 3, 3));
        EXPECT_THAT(bench.graph().typeOf("conv").shape, ElementsAre(1, channels, 2, 2));
        EXPECT_THAT(bench.data("w").toDoubles(), Each(1));
        EXPECT_LE(bench.trials, 5);
    }
}

TEST(Shrink, AnEnlargementStillEnlarges) {
    Sketch sketch;
    const Argument larger =
        sketch.call("up", "upsample_nearest2d.default",
                    {{"self", sketch.input("x", noise({1, 8, 14, 14}))}, {"output_size", Shape{20, 20}}});
    Workbench bench(sketch.returning({larger}), kAlways);
    shrink(bench.workpiece, bench.findings);
    EXPECT_THAT(bench.data("x").shape(), ElementsAre(1, 2, 2, 2));
    EXPECT_THAT(bench.graph().typeOf("up").shape, ElementsAre(1, 2, 3, 3));
}

TEST(Shrink, FindsTheSizeThatMatters) {
    Workbench bench(negation(noise({24, 40})),
                    failsIf([](const Program& program) { return program.graph.typeOf("x").shape[1] > 16; }));
    shrink(bench.workpiece, bench.findings);
    EXPECT_THAT(bench.data("x").shape(), ElementsAre(2, 17));
    EXPECT_THAT(
        bench.sentences(),
        Contains("The failure depends on a size: it passes with `x` of shape [2, 16] in place of [2, 17]."));
    EXPECT_THAT(bench.findings.passingVariant.value().model.graph().typeOf("x").shape, ElementsAre(2, 16));
    EXPECT_LE(bench.trials, 15);
}

TEST(Shrink, KeepsTheValueThatOverflows) {
    std::vector<double> values = noise({30, 40}).toDoubles();
    values[613] = 81234.5;
    Workbench bench(negation(withValues(noise({30, 40}), values)), [](const Program& program) {
        const bool overflows = std::ranges::max(findData(program, "x")->toDoubles()) > 65504;
        return overflows ? std::optional(mismatch("non-finite", 1)) : std::nullopt;
    });
    shrink(bench.workpiece, bench.findings);
    EXPECT_THAT(bench.data("x").shape(), ElementsAre(2, 2));
    EXPECT_THAT(bench.data("x").toDoubles(), Contains(81000));
    EXPECT_EQ(toJson(bench.findings)["depends_on"][0]["factor"], "values");
}

TEST(Shrink, AMismatchStaysPlainAndOfItsKind) {
    const auto sizeAfter = [](const std::function<Failure(double size)>& failureAt) {
        Workbench bench(negation(noise({64})), [&](const Program& program) {
            return failureAt(static_cast<double>(findData(program, "x")->count()));
        });
        shrink(bench.workpiece, bench.findings);
        EXPECT_THAT(bench.sentences(), Each(Not(HasSubstr("passes"))));
        return bench.data("x").count();
    };
    EXPECT_THAT(sizeAfter([](double size) { return mismatch("magnitude", size / 1000); }),
                testing::AllOf(testing::Ge(32), testing::Lt(40)));
    EXPECT_EQ(sizeAfter([](double size) { return mismatch(size < 4 ? "shape" : "magnitude", 1); }), 4);
}

TEST(Shrink, PutsNoValueOnTheStepOfARounding) {
    Sketch sketch;
    const Tensor x = noise({2});
    Workbench bench(
        sketch.returning({sketch.call("round", "round.default", {{"self", sketch.input("x", x)}})}),
        [](const Program&) { return mismatch("magnitude", 1); });
    shrink(bench.workpiece, bench.findings);
    EXPECT_EQ(bench.data("x").toDoubles(), x.toDoubles());
}

TEST(Shrink, NamesTheArgumentAndGivesThePassingVariant) {
    Sketch sketch;
    const Argument sum = sketch.call("add", "add.Tensor",
                                     {{"self", sketch.input("x", noise({8, 9}))},
                                      {"other", sketch.input("y", noise({8, 9}))},
                                      {"alpha", 0.2}});
    Workbench bench(sketch.returning({sum}), failsIf([](const Program& program) {
                        return program.graph.nodes[0].findArgument("alpha") != nullptr;
                    }));
    shrink(bench.workpiece, bench.findings);
    EXPECT_THAT(bench.sentences(),
                ElementsAre("The failure depends on an argument: it passes without alpha=0.2 in `add`.",
                            "It still fails with ones in `x` and `y`.",
                            "Shrunk: `x` from [8, 9] to [2, 2] and `y` from [8, 9] to [2, 2]."));
    EXPECT_EQ(bench.findings.passingVariant.value().model.graph().nodes[0].findArgument("alpha"), nullptr);
    EXPECT_EQ(bench.trials, 3);
}

/// Has something of every factor but a dynamic size.
Program eventful() {
    const Tensor base = converted(noise({6, 8}), DType::Float16);
    Sketch sketch;
    const Argument x = sketch.input("x", Tensor(DType::Float16, {8, 6}, {1, 8}, 0, base.storage()));
    const Argument product =
        sketch.call("mul", "mul.Tensor", {{"self", x}, {"other", sketch.weight("w", noise({6}))}});
    return sketch.returning({sketch.call("neg", "neg.default", {{"self", product}}),
                             sketch.call("abs", "abs.default", {{"self", product}})});
}

TEST(Shrink, NamesJustTheFactorThatMatters) {
    const std::map<std::string, std::function<bool(const Program&)>> faults{
        {"strides", [](const Program& program) { return !findData(program, "x")->isContiguous(); }},
        {"constant", [](const Program& program) { return program.graph.findWeight("w") != nullptr; }},
        {"second_consumer",
         [](const Program& program) { return GraphIndex(program.graph).usersOf("mul").size() > 1; }},
        {"dtype", [](const Program& program) { return program.graph.typeOf("x").dtype == DType::Float16; }}};
    for (const auto& [factor, fails] : faults) {
        Workbench bench(eventful(), failsIf(fails));
        shrink(bench.workpiece, bench.findings);
        const Json json = toJson(bench.findings);
        ASSERT_EQ(json["depends_on"].size(), 1) << json;
        EXPECT_EQ(json["depends_on"][0]["factor"], factor);
        EXPECT_TRUE(fails(bench.workpiece.program()));
        EXPECT_FALSE(fails(bench.findings.passingVariant.value().model.program()));
        EXPECT_THAT(bench.data("x").shape(), ElementsAre(2, 2));
    }
}

TEST(Shrink, KeepsADynamicSizeThatMatters) {
    Program program = Model::open(test::featureProgram("dynamic_batch_and_size")).program();
    program.convention.reset();
    const std::string input = program.graph.userInputs()[0]->name;
    Workbench bench(program, failsIf([&](const Program& candidate) {
                        return candidate.graph.typeOf(input).symbolic != nullptr;
                    }));
    shrink(bench.workpiece, bench.findings);
    EXPECT_LT(bench.data(input).count(), findData(program, input)->count());
    EXPECT_NE(bench.graph().typeOf(input).symbolic, nullptr);
    EXPECT_EQ(bench.findings.passingVariant.value().factor, Findings::Factor::DynamicSize);
}

TEST(Shrink, LeavesAFailingProgramWhereverItStops) {
    const auto fails = [](const Program& program) { return program.graph.typeOf("x").shape[0] > 4; };
    for (const int budget : {0, 1, 3, 6}) {
        Workbench bench(eventful(), failsIf(fails));
        bench.budget = budget;
        EXPECT_THROW(shrink(bench.workpiece, bench.findings), Cancelled);
        EXPECT_TRUE(fails(bench.workpiece.program()));
    }
}

TEST(Shrink, TrialsAreCappedWhenNothingCanChange) {
    Sketch sketch;
    ArgumentList outputs;
    for (int64_t i = 0; i < 20; ++i) {
        const Argument x = sketch.input(fmt::format("x{}", i), noise({3 + i}));
        outputs.push_back(
            sketch.call(fmt::format("n{}", i), "leaky_relu.default", {{"self", x}, {"negative_slope", 0.3}}));
    }
    bool isFirst = true;
    Workbench bench(sketch.returning(outputs),
                    failsIf([&](const Program&) { return std::exchange(isFirst, false); }));
    shrink(bench.workpiece, bench.findings);
    EXPECT_EQ(bench.trials, 26);
}

} // namespace
} // namespace fxsleuth::minifier
