#include "tests/viewers/sketch.h"
#include "viewers/stages/graph_diff.h"
#include "viewers/stages/stage_content.h"

#include <gmock/gmock.h>

#include <random>

namespace fxsleuth::viewers {

std::ostream& operator<<(std::ostream& out, const DiffCounts& counts) {
    return out << fmt::format("+{} -{} ~{}, {} moved, {} others", counts.added, counts.removed,
                              counts.rewritten, counts.moved, counts.otherLines);
}

namespace {

using test::Sketch;
using testing::ElementsAre;
using testing::Pair;
using Kind = Tint::Kind;

/// What follows a # is the line's origin.
std::vector<Line> linesOf(std::initializer_list<std::string_view> texts) {
    std::vector<Line> lines;
    for (const std::string_view text : texts) {
        const size_t hash = text.find(" # ");
        Line& line = lines.emplace_back(Line{.text = std::string(text.substr(0, hash))});
        if (hash != std::string_view::npos)
            line.origins = {std::string(text.substr(hash + 3))};
    }
    return lines;
}

TEST(Diff, RenumberingAloneIsNoChange) {
    const auto before = linesOf({"func @main(%arg0: f32) {", "  %0 = tfl.abs %arg0", "  %1 = tfl.abs %0",
                                 "  %2 = tfl.add %0, %1", "  return %2", "}"});
    const auto after = linesOf({"func @main(%x: f32) {", "  %2 = tfl.abs %x", "  %0 = tfl.abs %2",
                                "  %1 = tfl.add %2, %0", "  return %1", "}"});
    EXPECT_EQ(diffLines(before, after).counts, DiffCounts());
}

TEST(Diff, ReadingAnotherValueIsAChangeEvenIfTheTextIsTheSame) {
    const auto before =
        linesOf({"%x: f32[2] = user input", "%0 = sin(%x)", "%1 = cos(%x)", "%2 = sub(%0, %1)"});
    const auto after =
        linesOf({"%x: f32[2] = user input", "%0 = cos(%x)", "%1 = sin(%x)", "%2 = sub(%0, %1)"});
    EXPECT_EQ(diffLines(before, after).counts, (DiffCounts{.rewritten = 1, .moved = 1}));
}

TEST(Diff, AFusionRemovesOneOperatorAndStressesWhatChangedInTheOther) {
    const auto before = linesOf({"%x: f32[2] = user input", "%a = tfl.CONV(%x, act=\"NONE\") # conv",
                                 "%b = tfl.RELU(%a) # relu", "%c = tfl.ABS(%x) # abs"});
    const auto after = linesOf({"%x: f32[2] = user input", "%w: f32[2] = constant tensor",
                                "%b = tfl.CONV(%x, act=\"RELU\") # conv", "%c = tfl.ABS(%x) # abs",
                                "%d = tfl.MUL(%c, %w) # new"});
    const LineDiff diff = diffLines(before, after);
    EXPECT_EQ(diff.counts, (DiffCounts{.added = 1, .removed = 1, .rewritten = 1, .otherLines = 1}));
    const DiffEntry& fused = diff.entries.at(2);
    ASSERT_EQ(fused.stressedAfter.size(), 1);
    const auto [start, end] = fused.stressedAfter.front();
    EXPECT_EQ(after[fused.after].text.substr(start, end - start), "\"RELU\"");
    EXPECT_EQ(diff.entries.at(3).change, Kind::Removed) << "it stays where it was";
}

TEST(Diff, TheReaderOfAFusedValueHasNotChanged) {
    const auto before = linesOf(
        {"%x: f32[2] = user input", "%a = CONV(%x) # conv", "%b = RELU(%a) # relu", "%c = ABS(%b) # abs"});
    auto after = linesOf({"%x: f32[2] = user input", "%a = CONV(%x) # conv", "%c = ABS(%a) # abs"});
    EXPECT_EQ(diffLines(before, after).counts, (DiffCounts{.removed = 1, .rewritten = 1}))
        << "it is bypassed";
    after[1].origins.emplace_back("relu");
    EXPECT_EQ(diffLines(before, after).counts, (DiffCounts{.removed = 1}));
}

TEST(Diff, SharingAConstantChangesNoOperatorUnlessItsValueDiffers) {
    const auto before =
        linesOf({"%a = arith.constant dense<1>", "%b = arith.constant dense<1>", "%0 = tfl.add %a, %b"});
    const auto after = [](std::string_view constant) { return linesOf({constant, "%0 = tfl.add %a, %a"}); };
    EXPECT_EQ(diffLines(before, after("%a = arith.constant dense<1>")).counts, DiffCounts{.otherLines = 1});
    EXPECT_EQ(diffLines(before, after("%a = arith.constant dense<2>")).counts.rewritten, 1);
}

TEST(Diff, AnyTextHasEachLineOnce) {
    const std::vector<std::string> pieces{"%a",   "%b", " = ", "=", "(", ")", "\"",
                                          "f32[", " ",  "  ",  ":", "é", "_,"};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run tries the same texts.
    const auto make = [&] {
        std::vector<Line> lines(random() % 12);
        for (Line& line : lines) {
            for (size_t count = random() % 8; count > 0; --count)
                line.text += pieces[random() % pieces.size()];
        }
        return lines;
    };
    for (int round = 0; round < 300; ++round) {
        const std::vector<Line> before = make();
        const std::vector<Line> after = make();
        std::vector<int> seenBefore(before.size());
        std::vector<int> seenAfter(after.size());
        for (const DiffEntry& entry : diffLines(before, after).entries) {
            if (entry.before != kNoLine)
                ++seenBefore.at(entry.before);
            if (entry.after != kNoLine)
                ++seenAfter.at(entry.after);
        }
        EXPECT_THAT(seenBefore, testing::Each(1));
        EXPECT_THAT(seenAfter, testing::Each(1));
        EXPECT_EQ(diffLines(before, before).counts, DiffCounts()) << toText(before);
    }
}

TEST(Diff, FindsOneInsertionAmongTenThousandRenumberedLines) {
    const auto chain = [](int insertedAt) {
        std::vector<Line> lines{{.text = "%0: f32[2] = user input"}};
        for (int step = 0; step < 10'000; ++step) {
            for (const char* op : step == insertedAt ? std::vector{"neg", "abs"} : std::vector{"abs"}) {
                lines.push_back({.text = fmt::format("%{} = {}(%{})", lines.size(), op, lines.size() - 1),
                                 .origins = {fmt::format("n{}", step)}});
            }
        }
        return lines;
    };
    EXPECT_EQ(diffLines(chain(-1), chain(5000)).counts, (DiffCounts{.added = 1, .rewritten = 1}));
}

TEST(Diff, TheMergedGraphKeepsRemovedOperatorsWithTheirOperands) {
    const Stage before{.graph = Sketch()
                                    .weight("w")
                                    .node("sin", "", {"x"})
                                    .node("mul", "", {"sin", "w"})
                                    .node("clone", "", {"mul"})
                                    .node("cos", "", {"clone"})
                                    .graph()};
    const Stage after{.graph = Sketch()
                                   .node("sin_7", "", {"x"}, {"sin"})
                                   .node("cos_7", "", {"sin_7"}, {"cos"})
                                   .node("abs", "", {"cos_7"}, {"cos"})
                                   .graph()};
    const GraphDiff diff = diffGraphs(before, after);
    validate(diff.merged);
    EXPECT_THAT(diff.tints,
                ElementsAre(Pair("abs", Tint{Kind::Added}), Pair("clone (removed)", Tint{Kind::Removed}),
                            Pair("cos_7", Tint{Kind::Rewritten}),
                            Pair("mul (removed)", Tint{Kind::Removed})));
    const Node& removed = diff.merged.nodes.at(3);
    EXPECT_THAT(removed.operands(), ElementsAre("sin_7", "w (removed)"));
    EXPECT_THAT(removed.origins, ElementsAre("mul"));
}

TEST(Partitions, AStageShowsWhereEachOfTheModelsNodesRuns) {
    const auto model = std::make_shared<const ModuleTree>(
        Sketch().node("mul", "", {"x"}).node("relu", "", {"mul"}).node("erf", "", {"relu"}).graph());
    // As ExecuTorch has it: the body first, with its weights among its inputs.
    Graph body = *Sketch()
                      .weight("w")
                      .node("mul", "", {"x", "w"}, {"mul"})
                      .node("relu", "", {"mul"}, {"relu"})
                      .graph();
    body.inputs = {{.name = "w"}, {.name = "x"}};
    Graph graph =
        *Sketch().node("call", "", {"x"}, {"mul", "relu"}).node("erf", "", {"call"}, {"erf"}).graph();
    Node& call = graph.nodes.front();
    call.op = "higher_order.executorch_call_delegate";
    call.arguments.insert(call.arguments.begin(),
                          {.value = Subgraph{"body", std::make_shared<const Graph>(body)}});
    const auto stage = std::make_shared<const Stage>(Stage{.graph = std::make_shared<const Graph>(graph)});

    const StageContent drawn = prepareContent({.stage = stage, .model = model, .wantsGraph = true});
    validate(drawn.tree->graph());
    EXPECT_THAT(drawn.tree->graph().nodes.at(0).operands(), ElementsAre("x", "call.w"));
    EXPECT_EQ(drawn.tints.at("call.relu"), Tint{Kind::Delegated});
    EXPECT_THAT(drawn.delegation.ofOrigins,
                ElementsAre(Pair("erf", Tint{Kind::Fallback}), Pair("mul", Tint{Kind::Delegated}),
                            Pair("relu", Tint{Kind::Delegated})));
    ASSERT_EQ(drawn.stops.size(), 1);
    EXPECT_EQ(drawn.stops.front().node, "erf");

    const StageContent text = prepareContent({.stage = stage, .model = model});
    ASSERT_EQ(text.stops.size(), 1);
    EXPECT_EQ(text.listing.lines.at(text.stops.front().firstRow).node, "erf");
}

} // namespace
} // namespace fxsleuth::viewers
