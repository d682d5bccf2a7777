#include "viewers/scene.h"

#include <array>
#include <ranges>

namespace fxsleuth::viewers {
namespace {

using Pin = LayoutProblem::Pin;

constexpr QSizeF kPortSize(2, 2);
constexpr double kPadding = 14;
constexpr double kStubLength = 13;
constexpr double kStubSpacing = 11;

/// An open group's contents, measured from its own corner, and where each producer's flow crosses its border.
struct Block {
    Scene scene;
    std::map<ItemId, QPointF> entries;
    std::map<ItemId, QPointF> exits;
};

/// Moves the start of a route, so that it leaves straight down.
void moveStart(Route& route, QPointF start) {
    route[0] = start;
    route[1] = {start.x(), start.y() + std::clamp((route[3].y() - start.y()) / 2, 0.0, kRowGap)};
}

void moveEnd(Route& route, QPointF end) {
    const size_t last = route.size() - 1;
    route[last] = end;
    route[last - 1] = {end.x(), end.y() - std::clamp((end.y() - route[last - 3].y()) / 2, 0.0, kRowGap)};
}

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
        addPorts(Pin::Top, &Link::from, m_entryBoxes);
        addChildren();
        addPorts(Pin::Bottom, &Link::to, m_exitBoxes);
        for (const Link& link : m_group.links) {
            if (!link.isStub && m_edges.try_emplace(endsOf(link), m_edges.size()).second)
                m_problem.edges.push_back(edgeFor(link));
        }
        m_placement = m_inputs.engine.layOut(m_problem, m_inputs.stop);
        m_block.scene.usedFallback = m_placement.isFallback;
        frame();
        placeChildren();
        for (const Link& link : m_group.links)
            addWire(link, link.isStub ? stubFor(link) : routeFor(link));
        return std::move(m_block);
    }

private:
    void addPorts(Pin pin, ItemId Link::* end, std::map<ItemId, size_t>& boxes) {
        for (const Link& link : m_group.links) {
            if (link.*end == kNoItem && boxes.try_emplace(link.producer, m_problem.boxes.size()).second)
                m_problem.boxes.push_back({.size = kPortSize, .pin = pin});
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

    std::pair<size_t, size_t> endsOf(const Link& link) const {
        return {link.from == kNoItem ? m_entryBoxes.at(link.producer) : m_childBoxes.at(link.from),
                link.to == kNoItem ? m_exitBoxes.at(link.producer) : m_childBoxes.at(link.to)};
    }

    LayoutProblem::Edge edgeFor(const Link& link) const {
        const auto portOf = [&](ItemId child,
                                std::map<ItemId, QPointF> Block::* ports) -> std::optional<double> {
            const auto inner = m_inner.find(child);
            if (inner == m_inner.end())
                return std::nullopt;
            return (inner->second.*ports).at(link.producer).x() / inner->second.scene.size.width();
        };
        const auto [from, to] = endsOf(link);
        return {from, to, portOf(link.from, &Block::exits), portOf(link.to, &Block::entries)};
    }

    /// Adds the header and the margins, and puts the ports on the border. The gap under the row of entry
    /// ports doubles as the header.
    void frame() {
        const double width =
            std::max(m_placement.size.width() + 2 * kPadding, m_inputs.measure(m_group, true).width());
        const QPointF offset((width - m_placement.size.width()) / 2,
                             kGroupHeaderHeight + kPadding - (m_entryBoxes.empty() ? 0 : kRowGap));
        const double height = offset.y() + m_placement.size.height() + (m_exitBoxes.empty() ? kPadding : 0);
        m_block.scene.size = {width, height};
        for (QRectF& box : m_placement.boxes)
            box.translate(offset);
        for (Route& route : m_placement.routes) {
            for (QPointF& point : route)
                point += offset;
        }
        for (const auto& [producer, box] : m_entryBoxes)
            m_block.entries[producer] = {m_placement.boxes[box].center().x(), 0};
        for (const auto& [producer, box] : m_exitBoxes)
            m_block.exits[producer] = {m_placement.boxes[box].center().x(), height};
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

    QPointF entryOfOpenChild(const Link& link) const {
        return rectOf(link.to).topLeft() + m_inner.at(link.to).entries.at(link.producer);
    }

    Route routeFor(const Link& link) const {
        Route route = m_placement.routes[m_edges.at(endsOf(link))];
        if (link.from == kNoItem)
            moveStart(route, m_block.entries.at(link.producer));
        else if (m_inner.contains(link.from))
            moveStart(route, rectOf(link.from).topLeft() + m_inner.at(link.from).exits.at(link.producer));
        if (link.to == kNoItem)
            moveEnd(route, m_block.exits.at(link.producer));
        else if (m_inner.contains(link.to))
            moveEnd(route, entryOfOpenChild(link));
        return route;
    }

    Route stubFor(const Link& link) {
        const QRectF& box = rectOf(link.to);
        const double x =
            std::max(box.right() - kStubSpacing * ++m_stubCounts[link.to], box.left() + kStubSpacing);
        const QPointF end = m_inner.contains(link.to) ? entryOfOpenChild(link) : QPointF(x, box.top());
        const QPointF start = end - QPointF(0, kStubLength);
        return {start, start, end, end};
    }

    /// Links between the same two points share a wire.
    void addWire(const Link& link, Route route) {
        std::vector<Scene::Wire>& wires = m_block.scene.wires;
        const std::array ends{route.front().x(), route.front().y(), route.back().x(), route.back().y()};
        const auto [position, isNew] = m_wires.try_emplace(ends, wires.size());
        if (isNew)
            wires.push_back(
                {.route = std::move(route), .hasArrow = link.to != kNoItem && !m_inner.contains(link.to)});
        wires[position->second].links.push_back(&link);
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
    std::map<std::pair<size_t, size_t>, size_t> m_edges;
    std::map<std::array<double, 4>, size_t> m_wires;
    std::map<ItemId, int> m_stubCounts;
};

} // namespace

const Scene::Box* Scene::find(ItemId item) const {
    const auto found = std::ranges::find(boxes, item, &Box::item);
    return found == boxes.end() ? nullptr : &*found;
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
    return BlockBuilder(inputs, kRootItem).build().scene;
}

} // namespace fxsleuth::viewers
