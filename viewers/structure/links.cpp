#include "viewers/structure/passes.h"

#include <unordered_set>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxDrawnFanOut = 6;
constexpr size_t kMaxDrawnFanOutInFold = 2;
/// More wires than this through one border of a group could not be told apart.
constexpr size_t kMaxPorts = 16;

using ItemSet = std::unordered_set<ItemId>;

void findPathFromRoot(const std::vector<Item>& items, ItemId id, std::vector<ItemId>& path) {
    for (path.clear(); id != kNoItem; id = items[id].parent)
        path.push_back(id);
    std::ranges::reverse(path);
}

/// For flows of one producer.
void splitAtBorders(std::vector<Item>& items, std::span<const Flow> flows) {
    std::map<std::pair<ItemId, ItemId>, size_t> positions;
    std::vector<ItemId> up;
    std::vector<ItemId> down;
    findPathFromRoot(items, flows.front().producer, up);
    for (const Flow& flow : flows) {
        const auto add = [&](ItemId group, ItemId from, ItemId to) {
            std::vector<Link>& links = items[group].links;
            const auto [position, isNew] = positions.try_emplace({from, to}, links.size());
            if (isNew)
                links.push_back({.from = from, .to = to, .producer = flow.producer, .type = flow.type});
            Link& link = links[position->second];
            if (isNew || link.consumers.back() != flow.consumer)
                link.consumers.push_back(flow.consumer);
            if (link.type != flow.type)
                link.type = nullptr;
        };
        findPathFromRoot(items, flow.consumer, down);
        const size_t fork = std::ranges::mismatch(up, down).in1 - up.begin();
        add(up[fork - 1], up[fork], down[fork]);
        for (size_t level = fork + 1; level < up.size(); ++level)
            add(up[level - 1], up[level], kNoItem);
        for (size_t level = fork + 1; level < down.size(); ++level)
            add(down[level - 1], kNoItem, down[level]);
    }
}

/// The first link of a shared value stays whole, which shows where it comes from, and so does one that is
/// all that its member hangs on.
void markSharedValues(Item& group) {
    std::unordered_map<ItemId, size_t> fanOut;
    for (const Link& link : group.links)
        fanOut[link.producer] += link.to != kNoItem ? 1 : 0;
    const auto isShared = [&](const Link& link) {
        return fanOut[link.producer] > (group.repeats > 0 ? kMaxDrawnFanOutInFold : kMaxDrawnFanOut);
    };
    ItemSet fedMembers;
    for (const Link& link : group.links) {
        if (!isShared(link))
            fedMembers.insert(link.to);
    }
    ItemSet shownProducers;
    for (Link& link : group.links) {
        if (link.to == kNoItem || !isShared(link))
            continue;
        const bool isFirst = shownProducers.insert(link.producer).second;
        const bool isOnlyFeed = fedMembers.insert(link.to).second;
        link.isStub = !isFirst && !isOnlyFeed;
    }
}

void markCrowdedBorder(Item& group, ItemId Link::* end) {
    ItemSet producers;
    for (const Link& link : group.links) {
        if (link.*end == kNoItem && !link.isStub)
            producers.insert(link.producer);
    }
    for (Link& link : group.links)
        link.isStub = link.isStub || (link.*end == kNoItem && producers.size() > kMaxPorts);
}

/// What arrives at a group as a stub is a stub at each of its readers inside.
void markStubs(std::vector<Item>& items, ItemId id, const ItemSet& arrivingAsStubs) {
    Item& group = items[id];
    markSharedValues(group);
    for (Link& link : group.links)
        link.isStub = link.isStub || (link.from == kNoItem && arrivingAsStubs.contains(link.producer));
    markCrowdedBorder(group, &Link::from);
    markCrowdedBorder(group, &Link::to);

    std::unordered_map<ItemId, ItemSet> stubsByMember;
    for (const Link& link : group.links) {
        if (link.isStub)
            stubsByMember[link.to].insert(link.producer);
    }
    for (const ItemId child : group.children) {
        if (items[child].isGroup())
            markStubs(items, child, stubsByMember[child]);
    }
}

} // namespace

void addLinks(std::vector<Item>& items, std::span<const Flow> flows) {
    while (!flows.empty()) {
        const auto end = std::ranges::upper_bound(flows, flows.front().producer, {}, &Flow::producer);
        splitAtBorders(items, {flows.begin(), end});
        flows = {end, flows.end()};
    }
    markStubs(items, kRootItem, {});
}

} // namespace fxsleuth::viewers
