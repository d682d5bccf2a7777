#include "core/process/scratch.h"
#include "core/support/error.h"
#include "tests/viewers/sketch.h"
#include "viewers/scene.h"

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

TEST(Grouping, CutsAFlatGraphIntoSections) {
    const ModuleTree tree = chain(1000, 1).tree();
    for (ItemId id = 0; id < tree.size(); ++id)
        EXPECT_LE(tree[id].children.size(), ModuleTree::kMaxChildren);
    EXPECT_EQ(tree.originsUnder(kRootItem).size(), 1002);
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
        EXPECT_TRUE(
            (parent == kRootItem ? QRectF({}, scene.size) : scene.find(parent)->rect).contains(box.rect));
        for (const ItemId sibling : tree[parent].children)
            EXPECT_TRUE(sibling == box.item || !box.rect.intersects(scene.find(sibling)->rect));
    }
    for (const Node& node : tree.graph().nodes) {
        for (const std::string& operand : node.operands())
            expectConnected(tree, scene, tree.itemsFrom({operand}).at(0), tree.itemsFrom({node.name}).at(0));
    }
}

Sketch randomSketch(std::mt19937& random) {
    Sketch sketch;
    std::vector<std::string> values{"x"};
    for (int i = 0; i < 30; ++i) {
        std::string modules = fmt::format("m{0} m{0}.{1}", i / 10, i / 4);
        modules.resize(random() % 5 == 0 ? 2 : modules.size());
        sketch.node(fmt::format("n{}", i), modules, {values.back(), values[random() % values.size()]});
        values.push_back(fmt::format("n{}", i));
    }
    return sketch;
}

TEST(Layout, BoxesNestAndEdgesReachTheirNodesWhicheverGroupsAreOpen) {
    std::mt19937 random(1);
    LayoutEngine graphviz;
    LayoutEngine broken(shell("exit 1"), Seconds(60));
    for (int round = 0; round < 12; ++round) {
        SCOPED_TRACE(round);
        const ModuleTree tree = randomSketch(random).tree();
        std::set<ItemId> open;
        for (ItemId id = 1; id < tree.size(); ++id) {
            if (tree[id].isGroup() && random() % 4 != 0)
                open.insert(id);
        }
        for (LayoutEngine* engine : {&graphviz, &broken}) {
            const Scene scene = sceneOf(tree, *engine, open);
            EXPECT_EQ(scene.usedFallback, engine == &broken);
            expectSound(tree, scene);
        }
    }
}

TEST(Layout, FallsBackWhateverGoesWrongWithGraphviz) {
    const ModuleTree tree = chain(4, 2).tree();
    for (const Command& dot :
         {Command{.arguments = {"/nonexistent/dot"}}, shell("kill -SEGV $$"), shell("exec sleep 1000"),
          shell("echo nonsense"), shell("echo graph 1 2 3; echo node 0 1 1")}) {
        SCOPED_TRACE(dot.arguments.back());
        LayoutEngine engine(dot, Seconds(0.2));
        const Scene scene = sceneOf(tree, engine, tree.overview());
        EXPECT_TRUE(scene.usedFallback);
        expectSound(tree, scene);
    }
}

/// What Graphviz is given, over all of its runs.
std::string dotInputFor(const ModuleTree& tree) {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "input";
    LayoutEngine engine(shell("cat >>" + quoteForShell(file.string())), Seconds(60));
    sceneOf(tree, engine, tree.overview());
    return std::string(mapFile(file).text());
}

TEST(Layout, NoTextFromTheModelReachesGraphviz) {
    const auto treeWith = [](const std::string& name) {
        return Sketch().node(name, name, {"x"}).node("b", name, {name}).node("c", "", {"b"}).tree();
    };
    const std::string plain = dotInputFor(treeWith("a"));
    EXPECT_THAT(plain, testing::HasSubstr("->"));
    EXPECT_EQ(dotInputFor(treeWith("\"}<IMG/>\\N\n->{")), plain);
}

TEST(Layout, RepeatedBlocksCostOneRun) {
    const auto runsFor = [](int length) {
        const std::string input = dotInputFor(chain(length, 2).tree());
        return std::ranges::count_if(split(input, '\n'),
                                     [](std::string_view line) { return line.starts_with("digraph"); });
    };
    EXPECT_EQ(runsFor(12), runsFor(4));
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
