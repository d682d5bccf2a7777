#include "core/support/files.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/scrub.h"
#include "minifier/shrink/synthetic.h"
#include "minifier/shrink/tensor_edits.h"
#include "tests/minifier/workbench.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>

namespace fxsleuth::minifier {
namespace {

using test::failsIf;
using test::noise;
using test::Workbench;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Tensor kInput = noise({4, 6}, 1);
const Tensor kWholeWeight = noise({12}, 2);
const Tensor kWeight(DType::Float32, {6}, {2}, 0, kWholeWeight.storage());

Program secretProgram() {
    test::Sketch sketch;
    Program program = sketch.returning({sketch.call("secret_sum", "add.Tensor",
                                                    {{"self", sketch.input("secret_x", kInput)},
                                                     {"other", sketch.weight("secret_w", kWeight)},
                                                     {"alpha", 0.2}})});
    program.method = "secret_method";
    program.unknownModuleFields = {{"metadata", R"({"custom":"secret"})"}};
    program.graph.nodes[0].origins = {"secret_origin"};
    program.graph.nodes[0].metadata = std::make_shared<const Metadata>(Metadata{
        {"stack_trace", "File \"/home/ada/secret_net.py\", line 3, in secret_step\n    return secret(x)"},
        {"nn_module_stack", "L__self__,secret.block,lab.SecretNet"}});
    return program;
}

/// Fails on alpha, and tells all that it knows.
std::optional<Failure> talkativeFault(const Program& program) {
    const Node& node = program.graph.nodes[0];
    if (node.findArgument("alpha") == nullptr)
        return std::nullopt;
    return Failure{.message = "cannot lower " + node.name + " of secret_x",
                   .nodes = {node.name},
                   .log = "File \"/home/ada/secret_net.py\" in SecretNet, secret.block",
                   .frames = {"secret_net.py:secret_step"}};
}

std::string textOf(const Model& model) {
    return std::string(mapFile(model.path()).text());
}

int countElementsIn(const Model& model, const Tensor& tensor) {
    const std::string file = textOf(model);
    int count = 0;
    for (size_t at = 0; at < tensor.byteSize(); at += sizeof(float))
        count += file.find(tensor.storage().text().substr(at, sizeof(float))) != std::string::npos ? 1 : 0;
    return count;
}

void expectNoSecret(const Workbench& bench) {
    const Failure& failure = bench.workpiece.failure();
    EXPECT_THAT(
        (std::vector{textOf(bench.workpiece.model()), bench.workpiece.program().method, failure.message,
                     failure.log, failure.frames.at(0), failure.nodes.at(0), toJson(bench.findings).dump()}),
        Each(testing::AllOf(Not(HasSubstr("ecret")), Not(HasSubstr("ada/")))));
}

TEST(Anonymize, LeavesNoNameAndNoRealValue) {
    Workbench bench(secretProgram(), talkativeFault);
    ASSERT_THAT(textOf(bench.workpiece.model()), HasSubstr("SecretNet"));
    ASSERT_EQ(countElementsIn(bench.workpiece.model(), kWholeWeight), 12);
    Program passing = secretProgram();
    passing.graph.nodes[0].arguments.pop_back();
    bench.findings.notePass(Findings::Factor::Argument, "without alpha in `secret_sum`",
                            Model::store(passing));

    Anonymity anonymity;
    anonymize(bench.workpiece, bench.findings, anonymity);
    EXPECT_EQ(bench.workpiece.failure().message, "cannot lower add_1 of input_1");
    expectNoSecret(bench);
    const Findings::Variant& variant = bench.findings.passingVariant.value();
    EXPECT_EQ(variant.change, "without alpha in `add_1`");
    EXPECT_THAT(textOf(variant.model), Not(HasSubstr("ecret")));
    for (const Model& model : {bench.workpiece.model(), variant.model})
        EXPECT_EQ(countElementsIn(model, kInput) + countElementsIn(model, kWholeWeight), 0);
    EXPECT_THAT(describe(anonymity), ElementsAre("All weights and inputs are synthetic.",
                                                 "Names, source lines and paths are stripped."));
    EXPECT_EQ(bench.trials, 2);
}

TEST(Anonymize, KeepsOnlyTheValuesThatTheFailureNeeds) {
    Workbench bench(secretProgram(), failsIf([](const Program& program) {
                        return haveSameElements(program.graph.weights.begin()->second, kWeight);
                    }));
    Anonymity anonymity;
    anonymize(bench.workpiece, bench.findings, anonymity);
    EXPECT_THAT(anonymity.realValuesKept, ElementsAre("p_parameter_1"));
    EXPECT_EQ(countElementsIn(bench.workpiece.model(), kInput), 0);
    EXPECT_EQ(countElementsIn(bench.workpiece.model(), kWholeWeight), 6) << "the gaps hold none";
}

TEST(Anonymize, SaysSoIfTheFailureNeedsAName) {
    Workbench bench(secretProgram(),
                    failsIf([](const Program& program) { return program.graph.types.contains("secret_x"); }));
    Anonymity anonymity;
    anonymize(bench.workpiece, bench.findings, anonymity);
    EXPECT_THAT(describe(anonymity), Contains(HasSubstr("the model's names remain")));
    EXPECT_THAT(anonymity.realValuesKept, IsEmpty());
    EXPECT_THAT(textOf(bench.workpiece.model()),
                testing::AllOf(HasSubstr("secret_x"), Not(HasSubstr("SecretNet"))));
}

TEST(Anonymize, WithoutATrialStripsNamesAndOwnsUpToTheValues) {
    Workbench bench(secretProgram(), talkativeFault);
    bench.findings.notePass(Findings::Factor::Strides, "with `secret_w` contiguous", bench.workpiece.model());
    bench.budget = 0;
    Anonymity anonymity;
    EXPECT_THROW(anonymize(bench.workpiece, bench.findings, anonymity), Cancelled);
    expectNoSecret(bench);
    EXPECT_FALSE(bench.findings.passingVariant);
    EXPECT_FALSE(anonymity.isRechecked);
    EXPECT_THAT(anonymity.realValuesKept, testing::UnorderedElementsAre("p_parameter_1", "input_1"));
}

TEST(Anonymize, GivesNothingAwayToAJudgeThatNoLongerFails) {
    bool isFixed = false;
    Workbench bench(secretProgram(),
                    [&](const Program& program) { return isFixed ? std::nullopt : talkativeFault(program); });
    isFixed = true;
    Anonymity anonymity;
    anonymize(bench.workpiece, bench.findings, anonymity);
    expectNoSecret(bench);
    EXPECT_FALSE(anonymity.isRechecked);
    EXPECT_THAT(anonymity.realValuesKept, IsEmpty());
}

TEST(Anonymize, StripsEveryMethod) {
    Workbench bench(secretProgram(), talkativeFault);
    Program other = secretProgram();
    other.method = "secret_other";
    bench.workpiece.replace(bench.workpiece.model().withOtherMethods({Model::store(other)}),
                            bench.workpiece.failure());
    Anonymity anonymity;
    anonymize(bench.workpiece, bench.findings, anonymity);
    const Model second = bench.workpiece.model().allMethods().at(1);
    EXPECT_EQ(second.program().method, "method_2");
    EXPECT_THAT(textOf(second), Not(HasSubstr("ecret")));
    EXPECT_EQ(countElementsIn(second, kInput), 0);
}

TEST(Synthetic, IsAlikeAndValidInEveryFloatType) {
    std::vector<double> variances = noise({4000}).toDoubles();
    for (double& value : variances)
        value = 3 + value;
    for (const DTypeInfo& info : allDTypes()) {
        if (info.kind != NumberKind::Float)
            continue;
        const Tensor real = converted(Tensor::of({4000}, variances), info.dtype);
        const Tensor synthetic = synthesise(real, false, 1);
        const std::vector<double> values = synthetic.toDoubles();
        EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / 4000, 3, 0.5) << info.name;
        EXPECT_GT(std::ranges::min(values), 0) << info.name;
        EXPECT_FALSE(haveSameElements(synthetic, real));
        EXPECT_TRUE(haveSameElements(synthetic, synthesise(real, false, 1)));
    }
}

TEST(Synthetic, HidesALoneValueAndKeepsIndicesAndMasksValid) {
    EXPECT_THAT(synthesise(Tensor::of<float>({}, {0.5F}), false, 1).toDoubles(),
                ElementsAre(testing::Ne(0.5)));
    EXPECT_THAT(synthesise(Tensor::of<int64_t>({4}, {90, 7, 31, 12}), true, 1).toInts(),
                testing::UnorderedElementsAre(0, 1, 2, 3));
    EXPECT_THAT(synthesise(Tensor::of<float>({3}, {0, -INFINITY, 0}), false, 1).toDoubles(),
                Each(testing::AnyOf(0, -INFINITY)));
}

TEST(Scrub, KeepsOnlyThePartOfAPathWithinALibrary) {
    EXPECT_EQ(withoutPaths(R"(File "/home/ada b/env/lib/python3.12/site-packages/torch/fx.py", line 3)"),
              R"(File "<path>/site-packages/torch/fx.py", line 3)");
    EXPECT_EQ(withoutPaths("/tmp/a/net.py:12: see https://example.org/a, file:///data/x (1/2 or a / b)"),
              "<path>:12: see https://example.org/a, file://<path> (1/2 or a / b)");
}

} // namespace
} // namespace fxsleuth::minifier
