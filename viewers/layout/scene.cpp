#include "viewers/layout/scene.h"

#include <ranges>

namespace fxsleuth::viewers {
namespace {

using Pin = LayoutProblem::Pin;

constexpr double kPadding = 14;
/// A wire runs straight through the header, and turns below it.
constexpr QSizeF kEntrySize(0, kGroupHeaderHeight - 4);
constexpr QSizeF kExitSize(0, 0);
constexpr double kStubLength = 13;
constexpr double kStubSpacing = 11;

/// By producer: how far from the middle of a group its flow crosses the border.
using Ports = std::map<ItemId, double>;

/// An open group's contents, measured from its own corner.
struct Block {
    Scene scene;
    Ports entries;
    Ports exits;
};

struct SceneInputs {
    const ModuleTree& tree;
    const std::set<ItemId>& openGroups;
    const Measure& measure;
    LayoutEngine& engine;
    const std::stop_token& stop;
};

class BlockBuilder {
public:
    BlockBuilder(const SceneInputs& inputs, ItemId group) : m_inputs(inputs), m_group(inputs.tree[group]) {}

    Block build() && {
        addPorts({kEntrySize, Pin::Top}, &Link::from, m_entryBoxes);
        addChildren();
        addPorts({kExitSize, Pin::Bottom}, &Link::to, m_exitBoxes);
        addEdges();
        m_placement = m_inputs.engine.layOut(m_problem, m_inputs.stop);
        m_block.scene.usedFallback = m_placement.isFallback;
        frame();
        placeChildren();
        for (size_t edge = 0; edge < m_linksOfEdges.size(); ++edge)
            addWire(edge);
        addStubs();
        return std::move(m_block);
    }

private:
    void addPorts(const LayoutProblem::Box& port, ItemId Link::* end, std::map<ItemId, size_t>& boxes) {
        for (const Link& link : m_group.links) {
            if (link.*end == kNoItem && !link.isStub &&
                boxes.try_emplace(link.producer, m_problem.boxes.size()).second)
                m_problem.boxes.push_back(port);
        }
    }

    void addChildren() {
        for (const ItemId child : m_group.children) {
            m_childBoxes[child] = m_problem.boxes.size();
            if (m_inputs.openGroups.contains(child)) {
                const Block& inner = m_inner[child] = BlockBuilder(m_inputs, child).build();
                m_problem.boxes.push_back({.size = inner.scene.size});
            } else {
                m_problem.boxes.push_back({.size = m_inputs.measure(m_inputs.tree[child], false)});
            }
        }
    }

    /// Empty if the child is closed, or shows that flow as stubs.
    std::optional<double> portOf(ItemId child, Ports Block::* side, ItemId producer) const {
        const auto inner = m_inner.find(child);
        if (inner == m_inner.end())
            return std::nullopt;
        const Ports& ports = inner->second.*side;
        const auto port = ports.find(producer);
        return port == ports.end() ? std::nullopt : std::optional(port->second);
    }

    /// Links between the same two points share an edge.
    void addEdges() {
        std::map<std::tuple<size_t, size_t, std::optional<double>, std::optional<double>>, size_t> positions;
        for (const Link& link : m_group.links) {
            if (link.isStub)
                continue;
            const LayoutProblem::Edge edge{
                .from = link.from == kNoItem ? m_entryBoxes.at(link.producer) : m_childBoxes.at(link.from),
                .to = link.to == kNoItem ? m_exitBoxes.at(link.producer) : m_childBoxes.at(link.to),
                .tailPort = portOf(link.from, &Block::exits, link.producer),
                .headPort = portOf(link.to, &Block::entries, link.producer)};
            const auto [position, isNew] =
                positions.try_emplace({edge.from, edge.to, edge.tailPort, edge.headPort}, positions.size());
            if (isNew) {
                m_problem.edges.push_back(edge);
                m_linksOfEdges.emplace_back();
            }
            m_linksOfEdges[position->second].push_back(&link);
        }
    }

    /// Adds the header and the margins, wide enough for the entering wires to pass between the header's
    /// texts.
    void frame() {
        const double header = m_inputs.measure(m_group, true).width();
        double left = std::min(-kPadding, (m_placement.size.width() - header) / 2);
        double right = m_placement.size.width() - left;
        for (const auto& [producer, box] : m_entryBoxes) {
            left = std::min(left, m_placement.boxes[box].left() - header / 2);
            right = std::max(right, m_placement.boxes[box].left() + header / 2);
        }
        // With no wire entering, there may still be stubs above the first row.
        const double top = kPadding + (m_group.parent == kNoItem ? 0 : kGroupHeaderHeight);
        const QPointF offset(-left, m_entryBoxes.empty() ? top : 0);
        m_block.scene.size = {right - left,
                              offset.y() + m_placement.size.height() + (m_exitBoxes.empty() ? kPadding : 0)};
        for (QRectF& box : m_placement.boxes)
            box.translate(offset);
        for (Route& route : m_placement.routes) {
            for (QPointF& point : route)
                point += offset;
        }
        for (const auto& [producer, box] : m_entryBoxes)
            m_block.entries[producer] = m_placement.boxes[box].left() - (right - left) / 2;
        for (const auto& [producer, box] : m_exitBoxes)
            m_block.exits[producer] = m_placement.boxes[box].left() - (right - left) / 2;
    }

    const QRectF& rectOf(ItemId child) const { return m_placement.boxes[m_childBoxes.at(child)]; }

    void placeChildren() {
        Scene& scene = m_block.scene;
        for (const ItemId child : m_group.children) {
            scene.boxes.push_back({child, rectOf(child), m_inner.contains(child)});
            if (!m_inner.contains(child))
                continue;
            const QPointF corner = rectOf(child).topLeft();
            Scene& inner = m_inner.at(child).scene;
            for (const Scene::Box& box : inner.boxes)
                scene.boxes.push_back({box.item, box.rect.translated(corner), box.isOpen});
            for (Scene::Wire& wire : inner.wires) {
                for (QPointF& point : wire.route)
                    point += corner;
                scene.wires.push_back(std::move(wire));
            }
            scene.usedFallback |= inner.usedFallback;
        }
    }

    void addWire(size_t edge) {
        const Link& link = *m_linksOfEdges[edge].front();
        Route route = std::move(m_placement.routes[edge]);
        if (link.from == kNoItem) {
            Route whole{{route.front().x(), 0}};
            extendRoute(whole, route.front());
            whole.insert(whole.end(), route.begin() + 1, route.end());
            route = std::move(whole);
        }
        m_block.scene.wires.push_back({.route = std::move(route),
                                       .links = std::move(m_linksOfEdges[edge]),
                                       .hasArrow = link.to != kNoItem && !m_problem.edges[edge].headPort});
    }

    /// Stubs stand in the right half of a closed box's top, or of its bottom if they leave the group. Those
    /// that find no room there share the last wire.
    void addStubs() {
        std::vector<Scene::Wire>& wires = m_block.scene.wires;
        std::map<std::pair<ItemId, bool>, std::vector<size_t>> wiresBySide;
        for (const Link& link : m_group.links) {
            const bool leaves = link.to == kNoItem;
            const ItemId child = leaves ? link.from : link.to;
            const std::optional<double> exit = portOf(link.from, &Block::exits, link.producer);
            if (!link.isStub || (m_inner.contains(child) && !(leaves && exit)))
                continue;
            const QRectF& box = rectOf(child);
            std::vector<size_t>& earlier = wiresBySide[{child, leaves}];
            double x = box.right() - kStubSpacing * static_cast<double>(earlier.size() + 1);
            if (leaves && exit) {
                x = box.center().x() + *exit;
            } else if (!earlier.empty() && x < box.center().x() + 2 * kStubSpacing) {
                wires[earlier.back()].links.push_back(&link);
                continue;
            }
            Route route{{x, leaves ? box.bottom() : box.top() - kStubLength}};
            extendRoute(route, route.front() + QPointF(0, kStubLength));
            earlier.push_back(wires.size());
            wires.push_back({.route = std::move(route), .links = {&link}, .hasArrow = true});
        }
    }

    const SceneInputs& m_inputs;
    const Item& m_group;
    LayoutProblem m_problem;
    Placement m_placement;
    Block m_block;
    std::map<ItemId, Block> m_inner;
    // Positions in m_problem. Ports go by their producer.
    std::map<ItemId, size_t> m_childBoxes;
    std::map<ItemId, size_t> m_entryBoxes;
    std::map<ItemId, size_t> m_exitBoxes;
    std::vector<std::vector<const Link*>> m_linksOfEdges;
};

} // namespace

const Scene::Box* Scene::find(ItemId item) const {
    const auto found = positions.find(item);
    return found == positions.end() ? nullptr : &boxes[found->second];
}

const Scene::Box* Scene::boxAt(QPointF point) const {
    for (const Box& box : std::views::reverse(boxes)) {
        if (box.rect.contains(point))
            return &box;
    }
    return nullptr;
}

Scene buildScene(const ModuleTree& tree, const std::set<ItemId>& openGroups, const Measure& measure,
                 LayoutEngine& engine, const std::stop_token& stop) {
    const SceneInputs inputs{tree, openGroups, measure, engine, stop};
    Scene scene = BlockBuilder(inputs, kRootItem).build().scene;
    for (size_t i = 0; i < scene.boxes.size(); ++i)
        scene.positions.emplace(scene.boxes[i].item, i);
    return scene;
}

} // namespace fxsleuth::viewers
