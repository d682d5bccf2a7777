#include "viewers/graph/navigation.h"

#include <QHash>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxFurtherBoxes = 40;
constexpr size_t kMaxLandmarks = 16;

/// Each group after the one around it. A module goes by its path, and any other group by its place.
std::vector<std::pair<ItemId, size_t>> keysOf(const ModuleTree& tree) {
    std::vector<std::pair<ItemId, size_t>> keys;
    std::unordered_map<size_t, int> occurrences;
    const auto visit = [&](const auto& self, ItemId group, size_t outerKey) -> void {
        for (const ItemId child : tree[group].children) {
            const Item& item = tree[child];
            if (!item.isGroup())
                continue;
            const size_t name = !item.path.empty() ? qHashMulti(0, item.path)
                                : item.repeats > 0 ? qHashMulti(1, outerKey)
                                                   : qHashMulti(outerKey, item.title);
            const size_t key = qHashMulti(name, occurrences[name]++);
            keys.emplace_back(child, key);
            self(self, child, key);
        }
    };
    visit(visit, kRootItem, 0);
    return keys;
}

std::vector<const Scene::Box*> boxesAlongEdges(const Drawing& drawing, ItemId item, Direction direction) {
    const ModuleTree& tree = *drawing.tree;
    std::vector<const Scene::Box*> found;
    for (const Link& link : tree[tree[item].parent].links) {
        if (direction == Direction::Up && link.to == item)
            found.push_back(drawing.standIn(link.producer));
        if (direction == Direction::Down && link.from == item) {
            for (const ItemId consumer : link.consumers)
                found.push_back(drawing.standIn(consumer));
        }
    }
    return found;
}

} // namespace

void GroupMemory::remember(const ModuleTree& tree, const std::set<ItemId>& open) {
    std::vector<bool> isShownOpen(tree.size());
    isShownOpen[kRootItem] = true;
    for (const auto& [group, key] : keysOf(tree))
        m_isOpen[key] = isShownOpen[group] = isShownOpen[tree[group].parent] && open.contains(group);
}

std::set<ItemId> GroupMemory::recall(const ModuleTree& tree) const {
    std::set<ItemId> open = tree.overview();
    for (const auto& [group, key] : keysOf(tree)) {
        const auto known = m_isOpen.find(key);
        if (known == m_isOpen.end())
            continue;
        if (!known->second) {
            open.erase(group);
            continue;
        }
        for (ItemId up = group; up != kRootItem; up = tree[up].parent)
            open.insert(up);
    }
    return open;
}

std::vector<Landmark> landmarksIn(const Drawing& drawing, const GraphMarks& marks, const Viewport& viewport) {
    const ModuleTree& tree = *drawing.tree;
    std::vector<const Scene::Box*> boxes = closedBoxesIn(drawing, viewport.visible());
    std::ranges::stable_partition(
        boxes, [&](const Scene::Box* box) { return marks.has(Mark::Selected, box->item); });
    boxes.resize(std::min(boxes.size(), kMaxLandmarks));
    std::vector<Landmark> found;
    for (const Scene::Box* box : boxes) {
        ItemId first = box->item;
        while (!tree[first].children.empty())
            first = tree[first].children.front();
        if (!tree[first].origins.empty())
            found.push_back({tree[first].origins.front(), topOf(viewport.toScreen(box->rect))});
    }
    return found;
}

void returnTo(const std::vector<Landmark>& landmarks, const Drawing& drawing, Viewport& viewport) {
    for (const Landmark& landmark : landmarks) {
        // Several items can share an origin, as all outputs do. The nearest is most likely the same one.
        std::optional<QPointF> shortest;
        for (const ItemId item : drawing.tree->itemsFrom({landmark.origin})) {
            const QPointF distance = landmark.point - topOf(viewport.toScreen(drawing.standIn(item)->rect));
            if (!shortest || distance.manhattanLength() < shortest->manhattanLength())
                shortest = distance;
        }
        if (shortest) {
            viewport.panBy(*shortest);
            return;
        }
    }
    viewport.panBy({});
}

std::vector<ItemId> openAround(const ModuleTree& tree, const std::vector<ItemId>& items,
                               std::set<ItemId>& open) {
    std::vector<ItemId> shown;
    size_t budget = kMaxFurtherBoxes;
    for (const ItemId item : items) {
        std::vector<ItemId> closed = tree.groupsAround(item);
        std::erase_if(closed, [&](ItemId group) { return open.contains(group); });
        if (!shown.empty()) {
            size_t boxes = 0;
            for (const ItemId group : closed)
                boxes += tree[group].children.size();
            // One of many like layers stands for the others.
            const auto isRepeat = [&](ItemId group) { return tree[tree[group].parent].repeats > 0; };
            if (boxes > budget || std::ranges::any_of(closed, isRepeat))
                continue;
            budget -= boxes;
        }
        open.insert(closed.begin(), closed.end());
        shown.push_back(item);
    }
    return shown;
}

std::vector<ItemId> leavesOf(const ModuleTree& tree, ItemId item) {
    std::vector<ItemId> leaves;
    std::vector<ItemId> pending{item};
    while (!pending.empty()) {
        const ItemId next = pending.back();
        pending.pop_back();
        pending.insert(pending.end(), tree[next].children.rbegin(), tree[next].children.rend());
        if (!tree[next].isGroup())
            leaves.push_back(next);
    }
    return leaves;
}

std::vector<const Scene::Box*> closedBoxesIn(const Drawing& drawing, const QRectF& area) {
    std::vector<const Scene::Box*> found;
    for (const Scene::Box& box : drawing.scene.boxes) {
        if (!box.isOpen && box.rect.intersects(area))
            found.push_back(&box);
    }
    std::ranges::stable_sort(found, {}, [&](const Scene::Box* box) {
        return (box->rect.center() - area.center()).manhattanLength();
    });
    return found;
}

ItemId neighbourOf(const Drawing& drawing, ItemId item, Direction direction) {
    const Scene::Box& from = *drawing.scene.find(item);
    if (from.isOpen && direction == Direction::Down)
        return (*drawing.tree)[item].children.front();
    const bool isSideways = direction == Direction::Left || direction == Direction::Right;
    std::vector<const Scene::Box*> candidates;
    if (isSideways) {
        QRectF side = from.rect.adjusted(0, -2 * kRowGap, 0, 2 * kRowGap);
        side.setLeft(direction == Direction::Left ? drawing.bounds.left() : from.rect.right());
        side.setRight(direction == Direction::Left ? from.rect.left() : drawing.bounds.right());
        candidates = closedBoxesIn(drawing, side);
        std::erase_if(candidates, [&](const Scene::Box* box) {
            return box->rect.center().x() < side.left() || box->rect.center().x() > side.right();
        });
    } else {
        candidates = boxesAlongEdges(drawing, item, direction);
    }
    // A row counts for more than a column, so that a step skips no box on its way.
    const auto nearest = std::ranges::min_element(candidates, {}, [&](const Scene::Box* box) {
        const QPointF distance = box->rect.center() - from.rect.center();
        return std::abs(distance.x()) + 8 * std::abs(distance.y());
    });
    return nearest == candidates.end() ? kNoItem : (*nearest)->item;
}

} // namespace fxsleuth::viewers
