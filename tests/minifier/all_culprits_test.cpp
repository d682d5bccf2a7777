#include "tests/minifier/faults.h"
#include "tests/minifier/programs.h"

#include <gmock/gmock.h>

namespace fxsleuth::minifier {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

test::Fault faultIn(const std::string& op, const Failure& failure = test::kRejected) {
    return [=](const Graph& graph) {
        const auto isFaulty = [&](const Node& node) { return shortOperatorName(node.op) == op; };
        return std::ranges::any_of(graph.nodes, isFaulty) ? std::optional(failure) : std::nullopt;
    };
}

test::Fault faultInEdge(const std::string& from, const std::string& to) {
    return [=](const Graph& graph) -> std::optional<Failure> {
        for (const Node& producer : graph.nodes) {
            for (const Node& consumer : graph.nodes) {
                if (shortOperatorName(producer.op) == from && shortOperatorName(consumer.op) == to &&
                    consumer.operands().at(0) == producer.name)
                    return test::kRejected;
            }
        }
        return std::nullopt;
    };
}

/// Layers of neg, tanh and abs, with one cos in the middle and one sin at the end.
Model stack(int layers) {
    test::ProgramBuilder builder;
    std::string value = "x";
    for (int layer = 0; layer < layers; ++layer) {
        for (const char* op : {"neg.default", "tanh.default", "abs.default"})
            value = builder.call(op, value);
        if (layer == layers / 2)
            value = builder.call("cos.default", value);
    }
    return Model::store(builder.returning({builder.call("sin.default", value)}));
}

HuntSettings findingAll() {
    HuntSettings settings = test::nodesOnly();
    settings.findsAll = true;
    return settings;
}

TEST(AllCulprits, AFaultInEveryLayerIsOneCulprit) {
    const test::Fault fault = test::firstOf({faultIn("sin", {.stage = "lower", .message = "no kernel"}),
                                             faultIn("tanh", {.stage = "emit", .message = "bad table"}),
                                             faultIn("cos", {.kind = Failure::Kind::Run, .stage = "run"})});
    std::vector<std::string> heard;
    const HuntResult result =
        test::huntWith(fault, findingAll(), stack(80),
                       {.onCulprit = [&](const Culprit& found) { heard.push_back(found.nodes[0]); }});
    ASSERT_THAT(heard, ElementsAre("sin", "tanh", "cos"));
    ASSERT_THAT(result.culprits, SizeIs(3));
    EXPECT_THAT(result.culprits[0].places, SizeIs(1));
    EXPECT_THAT(result.culprits[1].places, SizeIs(80));
    EXPECT_EQ(result.culprits[1].placesTried, 4);
    EXPECT_EQ(result.culprits[2].failure.kind, Failure::Kind::Run);
    EXPECT_THAT(result.otherFailures, SizeIs(0));
    EXPECT_LT(result.trials, 50);
}

TEST(AllCulprits, FaultsWithOneMessageStayApart) {
    const test::Fault fault = test::firstOf({faultIn("sin"), faultInEdge("neg", "tanh"), faultIn("cos")});
    const HuntResult result = test::huntWith(fault, findingAll(), stack(6));
    ASSERT_THAT(result.culprits, SizeIs(3));
    EXPECT_THAT(result.culprits[0].places, SizeIs(6));
    EXPECT_THAT(result.culprits[0].places[5], ElementsAre("neg_5", "tanh_5"));
}

TEST(AllCulprits, ATwinThatPassesIsNoPlace) {
    const test::Fault fault = test::firstOf({test::faultAt({"neg_2"}), test::faultAt({"neg_15"})});
    const HuntResult result = test::huntWith(fault, findingAll());
    ASSERT_THAT(result.culprits, SizeIs(1));
    EXPECT_THAT(result.culprits[0].places, ElementsAre(ElementsAre("neg_2"), ElementsAre("neg_15")));
    EXPECT_EQ(result.culprits[0].placesTried, 2);
}

TEST(AllCulprits, WithoutMergingEachIsItsOwnEvenIfTheyOverlap) {
    HuntSettings settings = findingAll();
    settings.mergesPlaces = false;
    const test::Fault fault = test::firstOf(
        {test::faultAt({"neg_2", "neg_9"}), test::faultAt({"neg_5", "neg_9"}), test::faultAt({"neg_12"})});
    std::set<std::vector<std::string>> found;
    for (const Culprit& culprit : test::huntWith(fault, settings).culprits)
        EXPECT_TRUE(found.insert(culprit.nodes).second);
    EXPECT_THAT(found, ElementsAre(ElementsAre("neg_12"), ElementsAre("neg_2", "neg_9"),
                                   ElementsAre("neg_5", "neg_9")));
}

} // namespace
} // namespace fxsleuth::minifier
