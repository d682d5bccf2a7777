#include "core/support/text.h"
#include "viewers/structure/passes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMinInlineRun = 12;
constexpr size_t kMinRepeats = 3;
constexpr size_t kMaxPeriod = 6;
/// So many members are taken in at a glance, and gain nothing from a fold.
constexpr size_t kFewMembers = 5;
constexpr size_t kMaxLooseTerminals = 6;
constexpr size_t kMaxSections = 8;

using Members = std::span<const ItemId>;

size_t mix(size_t hash, size_t value) {
    return hash ^ (value + 0x9e3779b97f4a7c15 + (hash << 12) + (hash >> 4));
}

/// "layers.0–79", or "stem … head".
std::string nameOfRange(const std::string& first, const std::string& last) {
    const auto stemOf = [](const std::string& name) {
        return name.substr(0, name.find_last_not_of("0123456789") + 1);
    };
    const std::string stem = stemOf(first);
    if (stem == stemOf(last) && stem != first && stem != last)
        return fmt::format("{}–{}", first, last.substr(stem.size()));
    return fmt::format("{} … {}", first, last);
}

class Folder {
public:
    Folder(std::vector<Item>& items, std::span<const Flow> flows)
        : m_items(items), m_liveValues(items.size() + 1) {
        signItems(flows);
        for (size_t i = 0; i < flows.size(); ++i) {
            if (i + 1 == flows.size() || flows[i + 1].producer != flows[i].producer) {
                ++m_liveValues[flows[i].producer + 1];
                --m_liveValues[flows[i].consumer + 1];
            }
        }
        std::partial_sum(m_liveValues.begin(), m_liveValues.end(), m_liveValues.begin());
    }

    void run() {
        const bool fitsScreen = m_items[kRootItem].nodeCount <= ModuleTree::kScreenfulOfBoxes;
        for (auto id = static_cast<ItemId>(m_items.size()) - 1; id >= 0 && !fitsScreen; --id) {
            foldRepeats(id);
            foldInlineCode(id);
        }
        gatherTerminals(Item::Kind::Input, "input");
        gatherTerminals(Item::Kind::Output, "output");
        for (ItemId id = 0; id < static_cast<ItemId>(m_items.size()); ++id)
            cutIntoSections(id);
    }

private:
    /// Items of one class, with the same operators and shapes wired alike, get the same signature.
    void signItems(std::span<const Flow> flows) {
        const std::hash<std::string> hashOf;
        std::vector<std::vector<ItemId>> producers(m_items.size());
        for (const Flow& flow : flows)
            producers[flow.consumer].push_back(flow.producer);
        m_signatures.resize(m_items.size());
        for (ItemId id = 1; id < static_cast<ItemId>(m_items.size()); ++id) {
            const Item& item = m_items[id];
            const size_t own = mix(hashOf(item.isGroup() ? item.caption : item.title), hashOf(item.detail));
            for (ItemId around = id; around != kRootItem; around = m_items[around].parent) {
                size_t& signature = m_signatures[around];
                signature = mix(signature, own);
                for (const ItemId producer : producers[id]) {
                    if (producer > around)
                        signature = mix(signature, id - producer);
                }
            }
        }
    }

    /// Empty for a module's own code, and for inputs and outputs.
    const std::string& moduleNameOf(ItemId id) const {
        static const std::string kNone;
        const Item& item = m_items[id];
        return item.isGroup() ? item.title : item.isNode() ? item.caption : kNone;
    }

    /// Puts `members` into a new group, and leaves it to the caller to list that among its siblings.
    ItemId wrap(Item group, Members members) {
        const auto id = static_cast<ItemId>(m_items.size());
        group.parent = m_items[members.front()].parent;
        group.children.assign(members.begin(), members.end());
        for (const ItemId member : members) {
            group.nodeCount += m_items[member].nodeCount;
            m_items[member].parent = id;
        }
        if (group.detail.empty())
            group.detail = countOf(group.nodeCount, "node");
        m_items.push_back(std::move(group));
        return id;
    }

    struct Run {
        size_t period = 1;
        size_t length = 0;
    };

    /// The longest run of a repeating pattern that starts with the first of `members`, a module.
    Run findRun(Members members) const {
        Run best;
        if (moduleNameOf(members.front()).empty())
            return best;
        for (size_t period = 1; period <= kMaxPeriod && 2 * period <= members.size(); ++period) {
            size_t length = period;
            while (length < members.size() &&
                   m_signatures[members[length]] == m_signatures[members[length - period]])
                ++length;
            length -= length % period;
            if (length > best.length && length >= 2 * period &&
                describe(members.first(length), period).repeats >= kMinRepeats)
                best = {period, length};
        }
        return best;
    }

    /// Layers of one class that take turns, such as plain and shifted windows, each count as a repeat.
    Item describe(Members run, size_t period) const {
        std::vector<std::string> kinds;
        for (const ItemId member : run.first(period))
            kinds.push_back(m_items[member].isGroup() ? m_items[member].caption : m_items[member].title);
        if (std::ranges::count(kinds, kinds.front()) == std::ssize(kinds) && m_items[run.front()].isGroup())
            kinds.resize(1);
        const ItemId last = run[run.size() - kinds.size()];
        return {.title = nameOfRange(moduleNameOf(run.front()), moduleNameOf(last)),
                .caption = fmt::to_string(fmt::join(kinds, ", ")),
                .repeats = run.size() / kinds.size()};
    }

    void foldRepeats(ItemId group) {
        if (m_items[group].children.size() <= kFewMembers)
            return;
        const std::vector<ItemId> children = m_items[group].children;
        std::vector<ItemId> folded;
        for (Members rest = children; !rest.empty();) {
            const auto [period, length] = findRun(rest);
            if (length == children.size() && group != kRootItem) {
                // A container of nothing else is the fold itself.
                Item fold = describe(rest, period);
                m_items[group].caption = std::move(fold.caption);
                m_items[group].repeats = fold.repeats;
                return;
            }
            const Members run = rest.first(std::max<size_t>(length, 1));
            folded.push_back(length == 0 ? run.front() : wrap(describe(run, period), run));
            rest = rest.subspan(run.size());
        }
        m_items[group].children = std::move(folded);
    }

    /// Long stretches of a module's own code, such as the making of a mask, would crowd out its submodules.
    /// A stretch that is most of its module is what the user opened the module to see.
    void foldInlineCode(ItemId group) {
        const auto isInline = [&](ItemId id) { return m_items[id].isNode() && m_items[id].caption.empty(); };
        const std::vector<ItemId> children = std::exchange(m_items[group].children, {});
        std::vector<ItemId> folded;
        for (auto first = children.begin(); first != children.end();) {
            const auto last = std::find_if_not(first, children.end(), isInline);
            const auto length = static_cast<size_t>(last - first);
            const auto next = length == 0 ? first + 1 : last;
            if (length >= kMinInlineRun && 2 * length < m_items[group].nodeCount)
                folded.push_back(wrap({.title = "inline code"}, {first, last}));
            else
                folded.insert(folded.end(), first, next);
            first = next;
        }
        m_items[group].children = std::move(folded);
    }

    /// A cache of keys and values, or the statistics of batch norms, would make a row too wide to read.
    void gatherTerminals(Item::Kind kind, const std::string& noun) {
        std::vector<ItemId> children = m_items[kRootItem].children;
        const auto isOfKind = [&](ItemId id) { return m_items[id].kind == kind; };
        const auto first = std::ranges::find_if(children, isOfKind);
        const auto last = std::find_if_not(first, children.end(), isOfKind);
        if (const auto count = static_cast<size_t>(last - first); count > kMaxLooseTerminals) {
            *first = wrap({.title = noun + "s", .detail = countOf(count, noun)}, {first, last});
            children.erase(first + 1, last);
            m_items[kRootItem].children = std::move(children);
        }
    }

    int valuesFlowingInto(ItemId id) const {
        while (m_items[id].isGroup())
            id = m_items[id].children.front();
        return m_liveValues[id];
    }

    /// Near `ideal`, where the fewest values cross: between two layers, and not through one.
    size_t narrowestCut(Members members, size_t ideal, size_t reach) const {
        size_t best = ideal;
        for (size_t distance = 1; distance <= reach; ++distance) {
            for (const size_t cut : {ideal - distance, ideal + distance}) {
                if (valuesFlowingInto(members[cut]) < valuesFlowingInto(members[best]))
                    best = cut;
            }
        }
        return best;
    }

    std::string nameInRange(ItemId id) const {
        const Item& item = m_items[id];
        if (!moduleNameOf(id).empty())
            return moduleNameOf(id);
        return item.node != nullptr ? item.node->name : item.title;
    }

    void cutIntoSections(ItemId group) {
        if (m_items[group].children.size() <= ModuleTree::kMaxChildren)
            return;
        const std::vector<ItemId> children = m_items[group].children;
        // The model's inputs and outputs stay in sight.
        const auto isCut = [&](ItemId id) { return group != kRootItem || m_items[id].nodeCount > 0; };
        const auto first = std::ranges::find_if(children, isCut);
        const Members members(first, std::find_if_not(first, children.end(), isCut));
        const size_t count = std::min(kMaxSections, members.size() / (ModuleTree::kMaxChildren / 3));
        std::vector<ItemId> sections(children.begin(), first);
        for (size_t part = 1, begin = 0; part <= count; ++part) {
            const size_t ideal = members.size() * part / count;
            const size_t end =
                part == count ? ideal : narrowestCut(members, ideal, members.size() / count / 3);
            sections.push_back(
                wrap({.title = fmt::format("part {} of {}", part, count),
                      .caption = nameOfRange(nameInRange(members[begin]), nameInRange(members[end - 1]))},
                     members.subspan(begin, end - begin)));
            begin = end;
        }
        sections.insert(sections.end(), first + std::ssize(members), children.end());
        m_items[group].children = std::move(sections);
    }

    std::vector<Item>& m_items;
    // Both by item, for those that were there at the start.
    std::vector<size_t> m_signatures;
    /// How many earlier items are read by this one or by a later one.
    std::vector<int> m_liveValues;
};

} // namespace

void foldGroups(std::vector<Item>& items, std::span<const Flow> flows) {
    Folder(items, flows).run();
}

} // namespace fxsleuth::viewers
