#include "core/process/scratch.h"
#include "core/support/error.h"
#include "tests/viewers/gui_test.h"
#include "tests/viewers/sketch.h"
#include "viewers/navigation/module_model.h"
#include "viewers/navigation/search.h"
#include "viewers/navigation/source_file.h"

#include <QAbstractItemModelTester>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>

namespace fxsleuth::viewers {
namespace {

using test::Sketch;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Graph layers() {
    Graph graph = *Sketch()
                       .weight("kernel")
                       .node("conv", "layers.1 layers.1.stem", {"x", "kernel"})
                       .node("add", "layers.1", {"conv", "x"})
                       .node("addmm", "layers.12", {"add"})
                       .graph();
    graph.types["kernel"] = ValueType::tensor(DType::Int8, {64, 3, 7, 7});
    graph.types["conv"] = ValueType::tensor(DType::Float16, {1, 64, 56, 56});
    graph.types["add"] = ValueType::tensor(DType::BFloat16, {1, 8, 56, 56});
    graph.types["addmm"] = ValueType::tensor(DType::Float32, {});
    graph.types["x"] = ValueType::tensor(DType::Float32, {kUnknownSize, 64});
    return graph;
}

Haystack haystackOf(Graph graph) {
    return {std::make_shared<IndexedGraph>(std::make_shared<Graph>(std::move(graph)))};
}

std::string found(std::string_view query, const Haystack& haystack) {
    std::string names;
    for (const Hit& hit : search(parseQuery(query), haystack).hits) {
        names += names.empty() ? "" : " ";
        names += hit.node != nullptr    ? hit.node->name
                 : hit.input != nullptr ? hit.input->name
                                        : hit.line->text;
        names += hit.stage == Hit::kModel ? "" : fmt::format("@{}", hit.stage);
    }
    return names;
}

TEST(Search, EachTermNarrowsByItsOwnField) {
    const Haystack model = haystackOf(layers());
    for (const auto& [query, expected] : std::vector<std::pair<std::string, std::string>>{
             {"ADD", "add addmm"},
             {"stem", "conv"},
             {"bf16[1, 8, 56, 56]", "add"},
             {"56,56 -op:conv", "add"},
             {"op=add", "add"},
             {"op: aten.addmm", "addmm"},
             {"op:stem", ""},
             {"op:conv module:", "conv"},
             {"name:kern", "kernel"},
             {"module:layers.1", "conv add"},
             {"module:Net", "conv add addmm"},
             {"Net", ""},
             {"shape:1,*,56,56", "conv add"},
             {"shape:1,*,56", ""},
             {"shape:1,", "conv add"},
             {"shape:64x3x7x7", "kernel"},
             {"shape:[1, 8, 56, 56]", "add"},
             {"shape:...,64,...", "x conv kernel"},
             {"shape:?,64", "x"},
             {"shape:[]", "addmm"},
             {R"(shape:/7,7\]/)", "kernel"},
             {"dtype:f16", "conv"},
             {"dtype:torch.bfloat16", "add"},
             {"dtype:half", "conv"},
             {"dtype:int", "kernel"},
             {"/^ADD$|^conv/ dtype:/^b/", "add"},
             {"name:/mm$", "addmm"},
             {"\"a b\"", ""},
         })
        EXPECT_EQ(found(query, model), expected) << query;
    EXPECT_EQ(search(parseQuery("kernel"), model).origins, OriginSet{"conv"});
}

TEST(Search, BadAndSlowQueriesAreMessages) {
    const Haystack model = haystackOf(*Sketch().node(std::string(60, 'a') + "!", "", {"x"}).graph());
    for (const auto& [query, message] : std::vector<std::pair<std::string, std::string>>{
             {"/(/", "not a regular expression"},
             {"/a\\", "not a regular expression"},
             {"/^(a+)+$/", "backtracks"},
             {"/(*LIMIT_MATCH=2000000000)^(a+)+$/", "not a regular expression"},
             {"dtype:f17", "No dtype"},
             {"shape:1,,2", "size is missing"}})
        EXPECT_THAT([&] { found(query, model); }, ThrowsMessage<Error>(HasSubstr(message))) << query;
    EXPECT_THROW(search(parseQuery("a"), model, {}, Seconds(0)), Error);
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(search(parseQuery("a"), model, stop.get_token()), Cancelled);
}

TEST(Search, ListsANodeInTheStageThatMadeIt) {
    Haystack all = haystackOf(layers());
    Graph lowered = layers();
    lowered.nodes[2] = {
        .name = "call",
        .op = "delegate",
        .arguments = {{.value = Subgraph{"body", Sketch().node("add_in", "-", {"x"}).graph()}}},
        .origins = {"addmm"}};
    const auto graph = std::make_shared<Graph>(lowered);
    all.stages = std::make_shared<std::vector<Stage>>(
        std::vector<Stage>{{.graph = graph},
                           {.graph = graph},
                           {.text = {{"hlo.add", "", {"add"}}, {"hlo.dot", "", {"addmm"}}}}});
    all.includedStages = {0, 1, 2};
    EXPECT_EQ(found("op:add", all), "add addmm add_in@0 hlo.add@2");
    EXPECT_EQ(found("module:layers.12", all), "addmm call@0 add_in@0 hlo.dot@2");
    all.includesModel = false;
    all.includedStages = {1};
    EXPECT_EQ(found("op:add", all), "add@1 add_in@1");
}

Sketch randomSketch(std::mt19937& random, std::map<std::string, OriginSet>& operands) {
    Sketch sketch;
    sketch.weight("w");
    std::vector<std::string> values{"x"};
    for (int i = 0; i < 30; ++i) {
        const std::string name = fmt::format("n{}", i);
        const std::vector<std::string> reads{values[random() % values.size()],
                                             values[random() % values.size()]};
        sketch.node(name, fmt::format("a{0} a{0}.b{1}", i / 9, i / 3), {reads[0], reads[1], "w"});
        operands[name] = {reads.begin(), reads.end()};
        values.push_back(name);
    }
    operands[kReturnOrigin] = {values.back()};
    return sketch;
}

TEST(Tracing, ReachesWhatTheOperandsSayInBothDirections) {
    std::mt19937 random(7);
    for (int round = 0; round < 5; ++round) {
        std::map<std::string, OriginSet> operands{{"x", {}}};
        const IndexedGraph graph(randomSketch(random, operands).graph());
        for (const auto& [start, direct] : operands) {
            const Trace cone = trace(graph, {start}, TraceDirection::Producers, kWholeCone);
            OriginSet expected = direct;
            for (const int steps : {1, 2, 3}) {
                const Trace near = trace(graph, {start}, TraceDirection::Producers, steps);
                EXPECT_EQ(near.found, expected);
                EXPECT_EQ(near.isComplete, near.found == cone.found);
                for (const std::string& name : near.found)
                    expected.insert(operands.at(name).begin(), operands.at(name).end());
            }
            for (const auto& other : operands) {
                EXPECT_EQ(
                    trace(graph, {other.first}, TraceDirection::Consumers, kWholeCone).found.contains(start),
                    cone.found.contains(other.first));
            }
        }
    }
}

using Modules = test::GuiTest;

TEST_F(Modules, KeepQtsContractAndRollUpMarks) {
    std::mt19937 random(3);
    std::map<std::string, OriginSet> operands;
    const auto tree = std::make_shared<ModuleTree>(randomSketch(random, operands).graph());
    SelectionModel selection;
    ModuleModel model(selection, nullptr);
    const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    model.setTree(tree);
    const ItemId inner = (*tree)[tree->itemOfNode("n9")].parent;
    const ItemId outer = (*tree)[inner].parent;
    const ItemId other = (*tree)[tree->itemOfNode("n0")].parent;
    EXPECT_FALSE(model.summaryOf(outer).isBlamed);
    selection.blame({"n9"});
    selection.mark(&Marks::heat, {{"n9", {0.2, "low"}}, {"n13", {0.9, "high"}}});
    selection.mark(&Marks::matches, {"n9", "n10", "n14"});
    selection.mark(&Marks::traced, OriginSet{"n10"});
    EXPECT_TRUE(model.summaryOf(outer).isBlamed && model.summaryOf(outer).isLit);
    EXPECT_FALSE(model.summaryOf(other).isBlamed || model.summaryOf(other).isLit);
    EXPECT_EQ(model.summaryOf(inner).heat->label, "low");
    EXPECT_EQ(model.summaryOf(outer).heat->label, "high");
    EXPECT_EQ(model.summaryOf(outer).matches, 3);
    EXPECT_THAT(model.cover({"n9", "n10", "n11", "n12"}),
                testing::UnorderedElementsAre(inner, tree->itemOfNode("n12")));
    EXPECT_THAT(model.cover(tree->originsUnder(outer)), ElementsAre(outer));
}

TEST(Source, IsFoundAfterAMoveAndIsReadOnlyIfItIsText) {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "pkg/net.py";
    fs::create_directory(file.parent_path());
    const SourceFrame frame{.file = "/elsewhere/pkg/net.py", .line = 2, .code = "y = f(x)"};
    Graph graph = layers();
    graph.nodes[1].metadata = std::make_shared<Metadata>(
        Metadata{{"stack_trace", "File \"/elsewhere/pkg/net.py\", line 2, in forward\n  y = f(x)"}});
    const auto expectSource = [&](SourceFile::State state, int number, const SourcePlaces& places) {
        const SourceFile source = loadSource(frame, graph, places);
        EXPECT_EQ(source.state, state);
        const SourceLine& line = source.lines.at(source.row.value());
        EXPECT_EQ(line.number, number);
        EXPECT_EQ(line.origins.size(), state == SourceFile::State::Changed ? 0 : 1);
        return source.obstacle;
    };
    using enum SourceFile::State;
    const SourcePlaces beside{folder.path()};
    EXPECT_EQ(expectSource(Missing, 2, beside), "");
    writeFile(file, "def forward(x):\r\n\ty = f(x)\r\n");
    expectSource(Matches, 2, beside);
    expectSource(Matches, 2, {folder.path() / "none", {{"/elsewhere/main.py", folder.path() / "main.py"}}});
    writeFile(file, "\n\n\n y = f(x)\n\n y = f(x)");
    expectSource(Moved, 4, beside);
    writeFile(file, "a\nb\n");
    expectSource(Changed, 2, beside);
    fs::resize_file(file, 100);
    EXPECT_THAT(expectSource(Missing, 2, beside), HasSubstr("not source code"));
    fs::resize_file(file, 50'000'000);
    EXPECT_THAT(expectSource(Missing, 2, beside), HasSubstr("larger than"));
    fs::remove(file);
    ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
    EXPECT_THAT(expectSource(Missing, 2, beside), HasSubstr("not a regular file"));
}

TEST(Source, AnEditorGetsTheFileAsOneArgumentAndNeverAsTheProgram) {
    const fs::path file = "/a b/$(x) {line}.py";
    EXPECT_THAT(editorArguments("code -n", file, 7),
                ElementsAre("code", "-n", "--goto", file.string() + ":7"));
    EXPECT_THAT(editorArguments("\"/my ed\" +{line} {file}", file, 7),
                ElementsAre("/my ed", "+7", file.string()));
    for (const char* command : {"", "{file}", "sh -c \"vim {file}\""})
        EXPECT_THROW(editorArguments(command, file, 7), Error) << command;
    for (const char* other : {"/a/b.desktop", "-x.py"})
        EXPECT_THROW(editorArguments("code", other, 7), Error) << other;
}

} // namespace
} // namespace fxsleuth::viewers
