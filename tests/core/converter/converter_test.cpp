#include "core/converter/check.h"
#include "core/converter/registry.h"
#include "core/process/scratch.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace fxsleuth {
namespace {

using namespace testing;

/// The children of this process that run the given program.
std::vector<int> childrenNamed(const std::string& program) {
    std::vector<int> children;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
        int pid = 0;
        int parent = 0;
        std::string name;
        std::string state;
        std::ifstream(entry.path() / "stat") >> pid >> name >> state >> parent;
        if (parent == ::getpid() && name == "(" + program + ")")
            children.push_back(pid);
    }
    return children;
}

class BuiltinConverterTest : public Test {
protected:
    Model model = Model::open(test::featureProgram("cnn"));
    std::unique_ptr<Converter> converter = makeConverter({});
    Reference reference;
};

TEST(Registry, ListsTheChoicesForAnUnknownName) {
    EXPECT_EQ(converterNames().front(), ConverterSettings().name);
    EXPECT_THAT([] { makeConverter({.name = "nope"}); },
                ThrowsMessage<Error>(AllOf(HasSubstr("nope"), HasSubstr("builtin"))));
}

TEST_F(BuiltinConverterTest, OneThatTakesOneMethodRefusesSeveral) {
    const ScratchFolder folder;
    const fs::path pipeline = folder.path() / "pipeline.py";
    writeFile(pipeline, "");
    for (const std::string& name : {std::string("builtin-circle"), pipeline.string()}) {
        EXPECT_THAT([&] { makeConverter({.name = name})->convert(model.withOtherMethods({model}), {}, {}); },
                    ThrowsMessage<Error>(HasSubstr("--method")));
    }
}

TEST(ConverterSettings, GiveTheOptionsThatChooseThemAgain) {
    EXPECT_THAT(ConverterSettings().toArguments(), ElementsAre("--converter", "builtin"));
    EXPECT_THAT((ConverterSettings{.precision = Precision::Fp16, .python = "/env/python"}.toArguments()),
                ElementsAre("--converter", "builtin", "--precision", "fp16", "--python", "/env/python"));
}

TEST_F(BuiltinConverterTest, CapturesStagesOnlyWhenAsked) {
    EXPECT_THAT(converter->convert(model, {}, {}).stages, IsEmpty());

    std::vector<std::string> started;
    const Conversion conversion = converter->convert(
        model, {.captureStages = true, .onStage = [&](const std::string& name) { started.push_back(name); }},
        {});
    ASSERT_TRUE(conversion.artifact);
    ASSERT_GT(conversion.stages.size(), 2);
    for (size_t i = 0; i < conversion.stages.size(); ++i) {
        const Stage& stage = conversion.stages[i];
        EXPECT_EQ(stage.name, started.at(i));
        ASSERT_TRUE(stage.graph) << stage.name;
        if (i > 0 && !stage.changedSomething) {
            EXPECT_EQ(stage.graph, conversion.stages[i - 1].graph);
        }
    }
    EXPECT_THAT(toText(conversion.stages.back().lines()), HasSubstr("tfl.CONV_2D"));
    EXPECT_TRUE(std::ranges::none_of(conversion.stages.back().graph->nodes,
                                     [](const Node& node) { return node.origins.empty(); }));
}

TEST_F(BuiltinConverterTest, TurnsACrashIntoAFailureOfItsStage) {
    // Large enough that the kill arrives long before the conversion could end.
    const Model large = Model::open(test::corpusFile("minilm.pt2"));
    std::vector<std::string> started;
    const auto killInSecondStage = [&](const std::string& name) {
        started.push_back(name);
        if (started.size() == 2)
            ::kill(childrenNamed("fxsleuth-worker").at(0), SIGKILL);
    };
    const Conversion conversion =
        converter->convert(large, {.captureStages = true, .onStage = killInSecondStage}, {});
    ASSERT_TRUE(conversion.failure);
    EXPECT_FALSE(conversion.artifact);
    EXPECT_EQ(conversion.failure->type, "SIGKILL");
    EXPECT_EQ(conversion.failure->stage, started.back());
    EXPECT_THAT(conversion.stages, Not(IsEmpty()));
    EXPECT_TRUE(converter->convert(model, {}, {}).artifact);
}

TEST_F(BuiltinConverterTest, TurnsATimeoutIntoAFailure) {
    const Limits noTime{.timeout = Seconds(0)};
    EXPECT_EQ(converter->convert(model, {}, noTime).failure.value().type, "timeout");
    const Artifact artifact = converter->convert(model, {}, {}).artifact.value();
    const Failure failure = converter->run(artifact, {tensorsIn(model.inputs()), 1}, noTime).failure.value();
    EXPECT_EQ(failure.kind, Failure::Kind::Run);
    EXPECT_EQ(failure.type, "timeout");
}

TEST_F(BuiltinConverterTest, TurnsTheRuntimesRefusalIntoAFailure) {
    const Artifact artifact = converter->convert(model, {}, {}).artifact.value();
    const Failure failure = converter->run(artifact, {{Tensor::of<float>({1}, {0})}, 1}, {}).failure.value();
    EXPECT_EQ(failure.stage, "run");
    EXPECT_EQ(failure.type, "ValueError");
    EXPECT_THAT(converter->run(artifact, {tensorsIn(model.inputs()), 1}, {}).outputs, SizeIs(1));
}

TEST_F(BuiltinConverterTest, RemovesAnArtifactWithItsLastCopy) {
    std::optional<Artifact> artifact = converter->convert(model, {}, {}).artifact;
    const fs::path path = artifact.value().path;
    EXPECT_EQ(mapFile(path).text().substr(4, 4), "TFL3");
    artifact.reset();
    EXPECT_FALSE(fs::exists(path));
}

TEST_F(BuiltinConverterTest, KnowsItsVersions) {
    EXPECT_THAT(converter->versions({}), AllOf(Contains(Pair("libtorch", StartsWith("2."))),
                                               Contains(Pair("ai-edge-litert", StartsWith("2.")))));
}

TEST_F(BuiltinConverterTest, CheckStopsAtTheStepThatWasAskedFor) {
    const auto stepsUpTo = [&](Failure::Kind last) {
        std::vector<std::string> steps;
        const ConvertRequest request{.onStage = [&](const std::string& name) { steps.push_back(name); }};
        const Verdict verdict = check(model, *converter, reference, {.upTo = last, .request = request}, {});
        EXPECT_THAT(verdict.summary(), StartsWith("builtin: passed"));
        EXPECT_EQ(verdict.outputs.size(), last == Failure::Kind::Mismatch ? 1 : 0);
        return steps;
    };
    EXPECT_THAT(stepsUpTo(Failure::Kind::Convert), Not(Contains("run")));
    EXPECT_THAT(childrenNamed("python"), IsEmpty());
    EXPECT_THAT(stepsUpTo(Failure::Kind::Run), AllOf(Contains("run"), Not(Contains("reference"))));
    EXPECT_THAT(stepsUpTo(Failure::Kind::Mismatch), IsSupersetOf({"run", "reference", "compare"}));
}

} // namespace
} // namespace fxsleuth
