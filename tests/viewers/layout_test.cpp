#include "core/process/scratch.h"
#include "core/support/error.h"
#include "tests/viewers/sketch.h"
#include "viewers/layout/scene.h"

#include <gmock/gmock.h>

#include <random>

namespace fxsleuth::viewers {
namespace {

using test::itemTitled;
using test::Sketch;

std::string outline(const ModuleTree& tree, ItemId group = kRootItem) {
    std::string text;
    for (const ItemId child : tree[group].children) {
        text += (text.empty() ? "" : " ") + tree[child].title;
        if (tree[child].isGroup())
            text += "{" + outline(tree, child) + "}";
    }
    return text;
}

TEST(Grouping, NestsModulesAndFoldsWeights) {
    const ModuleTree tree = Sketch()
                                .weight("w")
                                .node("a", "m m.inner", {"x", "w"})
                                .node("b", "m m.inner", {"a"})
                                .node("c", "m", {"b"})
                                .node("d", "", {"c"})
                                .tree();
    EXPECT_EQ(outline(tree), "x m{inner{a b} c} d output");
    EXPECT_EQ(tree.originsUnder(itemTitled(tree, "m")), (OriginSet{"a", "b", "c"}));
}

TEST(Grouping, AModuleCalledTwiceGivesTwoGroups) {
    const ModuleTree tree = Sketch()
                                .node("a", "m", {"x"})
                                .node("b", "m", {"a"})
                                .node("c", "m@1", {"b"})
                                .node("d", "m@1", {"c"})
                                .tree();
    EXPECT_EQ(outline(tree), "x m{a b} m (call 2){c d} output");
}

TEST(Grouping, AModuleWithOneNodeIsThatNode) {
    const ModuleTree tree = Sketch().node("a", "m m.conv", {"x"}).node("b", "", {"a"}).tree();
    EXPECT_EQ(outline(tree), "x a b output");
    EXPECT_EQ(tree[itemTitled(tree, "a")].caption, "m.conv");
}

TEST(Grouping, AnIndexKeepsItsContainersName) {
    const ModuleTree tree = Sketch()
                                .node("a", "n.seq n.seq.0", {"x"})
                                .node("b", "n.seq n.seq.0", {"a"})
                                .node("c", "n.seq", {"b"})
                                .tree();
    EXPECT_EQ(outline(tree), "x seq.0{a b} c output");
}

TEST(Grouping, SkipsWrappers) {
    const ModuleTree tree = Sketch()
                                .node("a", "net net.m net.m.0", {"x"})
                                .node("b", "net net.m net.m.0", {"a"})
                                .node("c", "net", {"b"})
                                .tree();
    EXPECT_EQ(outline(tree), "x m.0{a b} c output");
}

TEST(Grouping, ANodeWithoutMetadataDoesNotSplitItsModule) {
    const ModuleTree tree = Sketch()
                                .node("a", "m", {"x"})
                                .node("b", "-", {"a"})
                                .node("c", "m", {"b"})
                                .node("d", "-", {"c"})
                                .tree();
    EXPECT_EQ(outline(tree), "x m{a b c} d output");
}

Sketch chain(int length, int nodesPerModule) {
    Sketch sketch;
    for (int i = 0; i < length; ++i)
        sketch.node(fmt::format("n{}", i), fmt::format("m{}", i / nodesPerModule),
                    {i == 0 ? "x" : fmt::format("n{}", i - 1), "x"});
    return sketch;
}

TEST(Grouping, CutsAFlatGraphIntoNestedSectionsWhereOneValueCrosses) {
    Sketch sketch;
    std::string stream = "x";
    for (int block = 0; block < 700; ++block) {
        const auto name = [&](std::string_view step) { return fmt::format("{}_{}", step, block); };
        sketch.node(name("norm"), "-", {stream}).node(name("mm"), "-", {name("norm")});
        sketch.node(name("add"), "-", {stream, name("mm")});
        stream = name("add");
    }
    const ModuleTree tree = sketch.tree();
    for (ItemId id = 0; id < tree.size(); ++id) {
        EXPECT_LE(tree[id].children.size(), ModuleTree::kMaxChildren);
        if (tree[id].isGroup())
            EXPECT_EQ(tree.nodesUnder(id).back()->op, "aten.add.default");
    }
    EXPECT_LE(tree[kRootItem].children.size(), ModuleTree::kScreenfulOfBoxes);
    EXPECT_EQ(tree[itemTitled(tree, "x")].parent, kRootItem);
    EXPECT_EQ(tree.originsUnder(kRootItem).size(), 2102);
}

TEST(Grouping, ABodyIsAGroupBetweenItsOperatorAndTheOperands) {
    Graph graph = *Sketch().node("a", "", {"x"}).node("cond", "", {"x"}).graph();
    // A body's names are its own: its `x` is the outer `a`.
    const auto body = Sketch().node("a", "", {"x"}).node("b", "", {"a"}).graph();
    for (const Argument& value : {Argument(Subgraph{"then", body}), Argument(ArgumentList{ValueRef{"a"}})})
        graph.nodes[1].arguments.push_back({.value = value});
    const ModuleTree tree(std::make_shared<Graph>(graph));
    EXPECT_EQ(outline(tree), "x a then{a b} cond output");
    std::vector<std::string> links;
    for (const Link& link : tree[kRootItem].links)
        links.push_back(tree[link.from].title + ">" + tree[link.to].title);
    EXPECT_THAT(links, testing::UnorderedElementsAre("x>a", "x>cond", "a>then", "then>cond", "cond>output"));
    EXPECT_EQ(tree.originsUnder(itemTitled(tree, "then")), OriginSet{"cond"});
    EXPECT_EQ(tree.itemsFrom({"a"}).size(), 1);
}

std::string titlesIn(const ModuleTree& tree, ItemId group = kRootItem) {
    std::string text;
    for (const ItemId child : tree[group].children) {
        text += (text.empty() ? "" : " ") + tree[child].title;
        if (tree[child].repeats > 0)
            text += fmt::format("×{}", tree[child].repeats);
    }
    return text;
}

TEST(Folding, TakesRunsOfLayersThatAreAlike) {
    const auto titlesFor = [](std::string_view kinds) { return titlesIn(test::layers(kinds).tree()); };
    EXPECT_EQ(titlesFor("aaaaaaaa"), "x mask net.0–7×8 output");
    EXPECT_EQ(titlesFor("baaaaccc"), "x mask net.0 net.1–4×4 net.5–7×3 output");
    EXPECT_EQ(titlesFor("abababc"), "x mask net.0–5×6 net.6 output");
    EXPECT_EQ(titlesFor("aabbccd"), "x mask net.0 net.1 net.2 net.3 net.4 net.5 net.6 output");
    EXPECT_EQ(titlesFor("aaaa"), "x mask net.0 net.1 net.2 net.3 output");
}

TEST(Folding, TellsLayersApartByTheirWiring) {
    Sketch sketch;
    std::string stream = "x";
    for (int i = 0; i < 8; ++i) {
        const auto name = [&](std::string_view step) { return fmt::format("{}_{}", step, i); };
        const std::string module = fmt::format("m{}", i);
        sketch.node(name("a"), module, {stream}).node(name("b"), module, {name("a")});
        sketch.node(name("c"), module, {name(i < 4 ? "a" : "b")});
        stream = name("c");
    }
    EXPECT_EQ(titlesIn(sketch.tree()), "x m0–3×4 m4–7×4 output");
}

TEST(Folding, AContainerOfNothingElseIsTheFold) {
    const ModuleTree tree = test::layers("aaaaaaaa", "net").tree();
    EXPECT_EQ(titlesIn(tree), "x mask net×8 output");
    EXPECT_EQ(tree[itemTitled(tree, "net")].children.size(), 8);
    EXPECT_THAT(tree.overview(), testing::IsEmpty());
}

TEST(Stages, AreGroupedAsTheModelIsInWhateverOrderTheyRun) {
    const auto model = Sketch()
                           .node("a", "m", {"x"})
                           .node("b", "m", {"a"})
                           .node("c", "n", {"x"})
                           .node("d", "n", {"c", "b"})
                           .graph();
    const ModuleTree tree(Sketch()
                              .node("C", "-", {"x"}, {"c"})
                              .node("A", "-", {"x"}, {"a"})
                              .node("d", "-", {"A"})
                              .node("B", "-", {"d"}, {"b"})
                              .node("D", "-", {"C", "B"}, {"d"})
                              .graph(),
                          model.get());
    EXPECT_EQ(outline(tree), "x m{A d B} n{C D} output");
    EXPECT_THAT(tree.itemsFrom({"d"}), testing::ElementsAre(tree.itemOfNode("D")));
    EXPECT_EQ(tree[tree.itemOfNode("C")].path, "n");
}

TEST(Grouping, FoldsLongInlineCodeBesideSubmodules) {
    Sketch sketch;
    for (int i = 0; i < 12; ++i)
        sketch.node(fmt::format("n{}", i), "", {"x"});
    EXPECT_THAT(outline(sketch.tree()), Not(testing::HasSubstr("{")));
    for (int i = 0; i < 13; ++i)
        sketch.node(fmt::format("inner{}", i), "m", {"n11"});
    EXPECT_THAT(outline(sketch.tree()),
                testing::StartsWith("x inline code{n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 n10 n11} m{inner0 "));
}

TEST(Grouping, StartsOpenOnlyAsFarAsFitsAScreen) {
    EXPECT_EQ(chain(9, 3).tree().overview().size(), 3);
    EXPECT_EQ(chain(80, 10).tree().overview().size(), 0);
}

TEST(Grouping, AValueThatFeedsEveryLayerBecomesStubs) {
    const auto stubsIn = [](const ModuleTree& tree) {
        return std::ranges::count_if(tree[kRootItem].links, &Link::isStub);
    };
    EXPECT_EQ(stubsIn(chain(40, 2).tree()), 19);
    EXPECT_EQ(stubsIn(chain(6, 2).tree()), 0);

    Sketch branches;
    for (int i = 0; i < 9; ++i)
        branches.node(fmt::format("n{}", i), "", {"x"});
    EXPECT_EQ(stubsIn(branches.tree()), 0) << "a node must hang on something";
}

Command shell(const std::string& script) {
    return {.arguments = {"/bin/sh", "-c", script}};
}

Scene sceneOf(const ModuleTree& tree, LayoutEngine& engine, const std::set<ItemId>& open,
              const std::stop_token& stop = {}) {
    return buildScene(tree, open, [](const Item&, bool) { return QSizeF(100, 30); }, engine, stop);
}

/// The box that stands for an item: its own, or that of the closed group around it.
const Scene::Box& visibleBox(const ModuleTree& tree, const Scene& scene, ItemId item) {
    while (scene.find(item) == nullptr)
        item = tree[item].parent;
    return *scene.find(item);
}

bool touches(QPointF point, const Scene::Box& box) {
    return box.rect.adjusted(-2, -2, 2, 2).contains(point);
}

/// Follows a value's wires backwards, from the box of its reader, as an eye would.
void expectConnected(const ModuleTree& tree, const Scene& scene, ItemId producer, ItemId consumer) {
    const Scene::Box& source = visibleBox(tree, scene, producer);
    const Scene::Box& target = visibleBox(tree, scene, consumer);
    if (&source == &target)
        return;
    const auto carries = [&](const Link* link) {
        return link->producer == producer && std::ranges::count(link->consumers, consumer) > 0;
    };
    const auto findWire = [&](const auto& endsThere) {
        return std::ranges::find_if(scene.wires, [&](const Scene::Wire& wire) {
            return std::ranges::any_of(wire.links, carries) && endsThere(wire);
        });
    };
    auto wire = findWire(
        [&](const Scene::Wire& each) { return each.hasArrow && touches(each.route.back(), target); });
    while (wire != scene.wires.end() && !wire->links.front()->isStub &&
           !touches(wire->route.front(), source)) {
        const QPointF joint = wire->route.front();
        wire = findWire(
            [&](const Scene::Wire& each) { return (each.route.back() - joint).manhattanLength() < 0.01; });
    }
    EXPECT_TRUE(wire != scene.wires.end())
        << tree[producer].title << " does not reach " << tree[consumer].title;
}

void expectSound(const ModuleTree& tree, const Scene& scene) {
    for (const Scene::Box& box : scene.boxes) {
        const ItemId parent = tree[box.item].parent;
        const QRectF inside = box.rect.adjusted(0.1, 0.1, -0.1, -0.1);
        EXPECT_TRUE(
            (parent == kRootItem ? QRectF({}, scene.size) : scene.find(parent)->rect).contains(inside));
        for (const ItemId sibling : tree[parent].children)
            EXPECT_TRUE(sibling == box.item || !box.rect.intersects(scene.find(sibling)->rect));
        // A curve stays within the rectangle of its ends.
        for (const Scene::Wire& wire : scene.wires) {
            for (size_t i = 0; i + 3 < wire.route.size() && !box.isOpen; i += 3)
                EXPECT_FALSE(inside.intersects(
                    QRectF(wire.route[i], wire.route[i + 3]).normalized().adjusted(-1, 0, 1, 0)));
        }
    }
    for (const Node& node : tree.graph().nodes) {
        for (const std::string& operand : node.operands())
            expectConnected(tree, scene, tree.itemsFrom({operand}).at(0), tree.itemOfNode(node.name));
    }
}

Sketch randomSketch(std::mt19937& random) {
    Sketch sketch;
    std::vector<std::string> values{"x"};
    for (int i = 0; i < 30; ++i) {
        std::string modules = fmt::format("m{0} m{0}.{1}", i / 10, i / 4);
        modules.resize(random() % 5 == 0 ? 2 : modules.size());
        std::vector operands{values.back(), values[random() % values.size()], values.front()};
        std::erase_if(operands, [&](const std::string&) { return random() % 4 == 0; });
        sketch.node(fmt::format("n{}", i), modules, operands);
        values.push_back(fmt::format("n{}", i));
    }
    return sketch;
}

std::set<ItemId> groupsOf(const ModuleTree& tree) {
    std::set<ItemId> groups;
    for (ItemId id = 1; id < tree.size(); ++id) {
        if (tree[id].isGroup())
            groups.insert(id);
    }
    return groups;
}

TEST(Layout, BoxesNestAndEdgesReachTheirNodesWhicheverGroupsAreOpen) {
    std::mt19937 random(1);
    LayoutEngine graphviz;
    LayoutEngine broken(shell("exit 1"), Seconds(60));
    for (int round = 0; round < 16; ++round) {
        SCOPED_TRACE(round);
        const ModuleTree tree = (round < 2 ? test::layers("abababcccc") : randomSketch(random)).tree();
        std::set<ItemId> open = groupsOf(tree);
        std::erase_if(open, [&](ItemId) { return random() % 4 == 0; });
        const Scene scene = sceneOf(tree, graphviz, open);
        EXPECT_FALSE(scene.usedFallback);
        expectSound(tree, scene);
        expectSound(tree, sceneOf(tree, broken, open));
    }
}

TEST(Layout, AStageWithAnyOriginsKeepsItsEdgesPointingDown) {
    std::mt19937 random(2);
    LayoutEngine engine(shell("exit 1"), Seconds(60));
    for (int round = 0; round < 8; ++round) {
        SCOPED_TRACE(round);
        const auto model = randomSketch(random).graph();
        const auto stage = std::make_shared<Graph>(*randomSketch(random).graph());
        for (Node& node : stage->nodes) {
            node.metadata.reset();
            for (size_t count = random() % 7; count > 0; --count)
                node.origins.push_back(fmt::format("n{}", random() % 32));
        }
        const ModuleTree tree(stage, model.get());
        const Scene scene = sceneOf(tree, engine, groupsOf(tree));
        for (const Node& node : stage->nodes) {
            for (const std::string& operand : node.operands()) {
                const ItemId producer = operand == "x" ? itemTitled(tree, "x") : tree.itemOfNode(operand);
                expectConnected(tree, scene, producer, tree.itemOfNode(node.name));
            }
        }
        for (const Scene::Wire& wire : scene.wires)
            EXPECT_TRUE(std::ranges::is_sorted(wire.route, {}, &QPointF::y));
    }
}

TEST(Layout, ACrowdedBorderBecomesStubs) {
    Sketch sketch;
    for (int i = 0; i < 20; ++i)
        sketch.node(fmt::format("a{}", i), "a", {i == 0 ? "x" : fmt::format("a{}", i - 1)});
    for (int i = 0; i < 20; ++i)
        sketch.node(fmt::format("b{}", i), "b", {fmt::format("a{}", i)});
    const ModuleTree tree = sketch.tree();
    LayoutEngine engine;
    const Scene scene = sceneOf(tree, engine, groupsOf(tree));
    const auto isStub = [](const Scene::Wire& wire) { return wire.links.front()->isStub; };
    EXPECT_EQ(std::ranges::count_if(scene.wires, isStub), 40);
    expectSound(tree, scene);
}

TEST(Layout, AResidualStreamRunsStraightWithoutGraphviz) {
    const ModuleTree tree = test::layers("aaaaaaaa").tree();
    LayoutEngine engine(shell("exit 1"), Seconds(60));
    const Scene scene = sceneOf(tree, engine, groupsOf(tree));
    EXPECT_FALSE(scene.usedFallback);
    for (const Node& node : std::span(tree.graph().nodes).subspan(1)) {
        EXPECT_NEAR(scene.find(tree.itemOfNode(node.name))->rect.center().x(),
                    scene.find(tree.itemOfNode("add_7"))->rect.center().x(), 0.01);
    }
}

TEST(Layout, FallsBackWhateverGoesWrongWithGraphviz) {
    const ModuleTree tree = test::tangles({"m"}).tree();
    for (const Command& dot :
         {Command{.arguments = {"/nonexistent/dot"}}, shell("kill -SEGV $$"), shell("exec sleep 1000"),
          shell("echo nonsense"), shell("echo graph 1 2 3; echo node 0 1 1; echo node 999 1 1")}) {
        SCOPED_TRACE(dot.arguments.back());
        LayoutEngine engine(dot, Seconds(0.2));
        const Scene scene = sceneOf(tree, engine, groupsOf(tree));
        EXPECT_TRUE(scene.usedFallback);
        expectSound(tree, scene);
    }
}

/// What Graphviz is given, over all of its runs.
std::string dotInputFor(const ModuleTree& tree) {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "input";
    LayoutEngine engine(shell("cat >>" + quoteForShell(file.string())), Seconds(60));
    sceneOf(tree, engine, groupsOf(tree));
    return std::string(mapFile(file).text());
}

TEST(Layout, NoTextFromTheModelReachesGraphviz) {
    const std::string plain = dotInputFor(test::tangles({"a", "b"}).tree());
    EXPECT_THAT(plain, testing::HasSubstr("->"));
    EXPECT_EQ(dotInputFor(test::tangles({"\"}<IMG/>\\N\n->{", "b"}).tree()), plain);
}

TEST(Layout, RepeatedBlocksCostOneRun) {
    const std::string input = dotInputFor(test::tangles({"a", "b", "c", "d"}).tree());
    EXPECT_EQ(std::ranges::count(split(input, '\n'), "digraph {"), 1);
}

TEST(Layout, CanBeCancelled) {
    LayoutEngine engine;
    std::stop_source source;
    source.request_stop();
    EXPECT_THROW(sceneOf(chain(4, 2).tree(), engine, {}, source.get_token()), Cancelled);
}

TEST(Layout, TakesAnEmptyGraph) {
    LayoutEngine engine;
    EXPECT_THAT(sceneOf(ModuleTree(std::make_shared<Graph>()), engine, {}).boxes, testing::IsEmpty());
}

} // namespace
} // namespace fxsleuth::viewers
