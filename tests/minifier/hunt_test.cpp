#include "minifier/cut/cut.h"
#include "tests/minifier/faults.h"
#include "tests/minifier/programs.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

namespace fxsleuth::minifier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using test::chain;
using test::Fault;
using test::faultAt;
using test::kRejected;

HuntResult huntFor(const Fault& fault, PredicateSettings::Kind kind = PredicateSettings::Kind::Auto,
                   const Model& model = chain()) {
    HuntSettings settings = test::nodesOnly();
    settings.predicate.kind = kind;
    return test::huntWith(fault, settings, model);
}

const Failure kCrashed{.kind = Failure::Kind::Run, .stage = "run", .message = "index out of range"};

TEST(Hunt, FindsFaultsPlantedInRandomGraphs) {
    Reference reference;
    for (unsigned seed = 0; seed < 12; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const Model model = Model::store(test::randomProgram(random, 30));
        std::vector<std::string> planted;
        for (size_t node = random() % 10; planted.size() <= seed % 3; node += 1 + random() % 10)
            planted.push_back(model.graph().nodes[node].name);
        const Fault decoy = faultAt({model.graph().nodes[random() % 30].name}, {.message = "a decoy"});
        const Fault fault = test::firstOf({faultAt(planted), decoy});

        const Culprit culprit = huntFor(fault, PredicateSettings::Kind::Auto, model).culprits.at(0);
        EXPECT_EQ(culprit.nodes, planted);
        const Model exported = Model::open(culprit.model.path());
        const Recording recording = reference.record(exported, {});
        EXPECT_EQ(fault(exported.graph()).value().message, kRejected.message);
        const NodeSet all = nodeRange(0, exported.graph().nodes.size());
        for (const std::string& name : planted) {
            const NodeSet rest = differenceOf(all, {GraphIndex(exported.graph()).findNode(name).value()});
            const auto failure = fault(Cutter(exported.program(), recording).cut(rest).program.graph);
            EXPECT_NE(failure.value_or(Failure()).message, kRejected.message);
        }
    }
}

TEST(Hunt, DropsAnInnocentMethodFirst) {
    const Model model = Model::open(test::featureProgram("cnn")).withOtherMethods({chain()});
    const Fault fault =
        faultAt({"neg_7"}, {.stage = "lower", .message = "rejected", .op = "aten.neg.default"});
    const Culprit culprit = huntFor(fault, PredicateSettings::Kind::Convert, model).culprits.at(0);
    EXPECT_THAT(culprit.nodes, ElementsAre("neg_7"));
    EXPECT_EQ(culprit.model.allMethods().size(), 1);
}

TEST(Hunt, AQuantisedOperatorKeepsItsBoundaries) {
    const Model model = Model::open(test::featureProgram("quantised"));
    const auto nodesFor = [&](const std::string& node) {
        return huntFor(faultAt({node}, kRejected), PredicateSettings::Kind::Auto, model).culprits.at(0).nodes;
    };
    EXPECT_EQ(nodesFor("conv2d").size(), model.graph().nodes.size());
    EXPECT_THAT(nodesFor("dequantize_per_channel"), ElementsAre("dequantize_per_channel"));
    EXPECT_THAT(nodesFor("dequantize_per_tensor"),
                ElementsAre("quantize_per_tensor", "dequantize_per_tensor"));
}

class CompositeHunt : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Libraries, CompositeHunt, testing::Values("litert_torch", "xla"));

TEST_P(CompositeHunt, KeepsAllItsMarkersOrNone) {
    test::ProgramBuilder builder;
    std::string value = "x";
    for (const std::string id : {"first", "second"}) {
        for (const bool isInput : {true, false}) {
            value = builder.call(
                "mark_tensor.default", builder.call("neg.default", value),
                {{"name", std::string("odml.norm")}, {"pos", int64_t{0}}, {"id", id}, {"is_input", isInput}});
        }
    }
    Program program = builder.returning({value});
    for (Node& node : program.graph.nodes) {
        if (node.name.starts_with("mark_tensor")) {
            node.op = GetParam() + ".mark_tensor.default";
            node.arguments[0].name = "x";
        }
    }
    const Model model = Model::store(program);
    const auto nodesFor = [&](const std::string& node) {
        return huntFor(faultAt({node}, kRejected), PredicateSettings::Kind::Auto, model).culprits.at(0).nodes;
    };
    EXPECT_THAT(nodesFor("mark_tensor_2"), ElementsAre("mark_tensor_2", "neg_3", "mark_tensor_3"));
    EXPECT_THAT(nodesFor("neg_3"), ElementsAre("neg_3"));
}

TEST(Hunt, AnErrorKeepsTheBestSoFar) {
    const HuntResult result = huntFor([](const Graph& graph) {
        if (graph.nodes.size() == 5)
            throw Error("the disk is full");
        return faultAt({"neg_3"})(graph);
    });
    EXPECT_EQ(result.culprits.at(0).nodes.size(), 10);
    EXPECT_THAT(result.note, HasSubstr("the disk is full"));
}

TEST(Hunt, FindsARunTimeFailure) {
    for (const auto kind : {PredicateSettings::Kind::Auto, PredicateSettings::Kind::Run}) {
        const HuntResult result = huntFor(faultAt({"neg_6", "neg_7"}, kCrashed), kind);
        EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_6", "neg_7"));
        EXPECT_EQ(result.culprits[0].failure.kind, Failure::Kind::Run);
        EXPECT_EQ(result.judge, "faulty");
    }
}

TEST(Hunt, DoesNotDriftToAnotherFailure) {
    const Fault wanted = faultAt({"neg_15"}, kRejected);
    const Fault other = faultAt({"neg_2"}, {.stage = "lower", .message = "something else"});
    const HuntResult result =
        huntFor([&](const Graph& graph) { return wanted(graph) ? wanted(graph) : other(graph); });
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_15"));
    EXPECT_EQ(result.otherFailures.at(0).failure.message, "something else");
}

TEST(Hunt, SaysWhyThereIsNothingToMinify) {
    const HuntResult passing = huntFor(faultAt({"neg_3"}, kCrashed), PredicateSettings::Kind::Convert);
    EXPECT_TRUE(passing.culprits.empty());
    EXPECT_EQ(passing.note, "faulty: the model converts, so there is nothing to minify");

    const HuntResult early = huntFor(faultAt({"neg_3"}, kRejected), PredicateSettings::Kind::Mismatch);
    EXPECT_TRUE(early.culprits.empty());
    EXPECT_THAT(early.note, HasSubstr("use the predicate convert"));
}

TEST(Hunt, KeepsAModelThatFailsOnlyAsExported) {
    const HuntResult result = huntFor([](const Graph& graph) {
        return graph.weights.contains("p_w") ? std::optional(kRejected) : std::nullopt;
    });
    EXPECT_EQ(result.culprits.at(0).nodes.size(), 20);
    EXPECT_THAT(result.note, HasSubstr("only as it was exported"));
}

TEST(Hunt, SeedsWhatTheReferenceCannotRunAndSaysSo) {
    test::ProgramBuilder builder;
    const Model model = Model::store(
        builder.returning({builder.call("neg.default", builder.call("no_such_operator.default", "x"))}));
    const HuntResult result = huntFor(faultAt({"neg"}), PredicateSettings::Kind::Auto, model);
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg"));
    EXPECT_THAT(result.warnings,
                ElementsAre(testing::AllOf(HasSubstr("seeded"), HasSubstr("no_such_operator"))));
}

TEST(Hunt, RefusesAJudgeThatFailsOnEverything) {
    EXPECT_THAT([] { huntFor(faultAt({})); }, ThrowsMessage<Error>(HasSubstr("fails on everything")));
    // Here too, every candidate fails.
    EXPECT_THAT(huntFor(faultAt({"neg"})).culprits.at(0).nodes, ElementsAre("neg"));
}

TEST(Hunt, CancellingKeepsTheBestSoFar) {
    std::stop_source stop;
    Progress last;
    const auto onProgress = [&](const Progress& progress) {
        last = progress;
        if (progress.trial == 3)
            stop.request_stop();
    };
    const HuntResult result = test::huntWith(faultAt({"neg_3"}), test::nodesOnly(), chain(),
                                             {.onTrial = onProgress}, stop.get_token());
    EXPECT_TRUE(result.wasCancelled);
    EXPECT_EQ(result.trials, 3);
    EXPECT_EQ(result.culprits.at(0).nodes, last.best);
    EXPECT_EQ(result.culprits[0].model.graph().nodes.size(), 10);
}

} // namespace
} // namespace fxsleuth::minifier
