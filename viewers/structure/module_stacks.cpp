#include "viewers/structure/module_stacks.h"

#include "core/graph/graph_index.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxModuleDepth = 32;
/// Up to so many origins are a fusion, such as a convolution with its activation, named after the first.
constexpr size_t kMaxFusedOrigins = 4;
constexpr size_t kUnranked = std::numeric_limits<size_t>::max();

} // namespace

struct ModuleStacks::Draft {
    Entry entry;
    /// If not, the node joins the module around it, which it would otherwise cut in two.
    bool isCertain = false;
    /// The position in the model at which a stage's node belongs.
    size_t rank = kUnranked;
};

size_t sharedDepth(ModuleStack a, ModuleStack b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

ModuleStacks::ModuleStacks(const Graph& graph, const Graph* model) {
    std::vector<Draft> drafts;
    if (model != nullptr) {
        drafts = draftsOfStage(graph, *model);
    } else {
        for (const Node& node : graph.nodes) {
            const std::optional<ModuleStack> stack = recordedStack(node);
            drafts.push_back({{&node, stack.value_or(ModuleStack())}, stack.has_value()});
        }
    }
    std::optional<size_t> lastCertain;
    for (const Draft& draft : drafts) {
        if (draft.isCertain && lastCertain) {
            const ModuleStack stack = draft.entry.stack;
            const ModuleStack around = stack.first(sharedDepth(m_entries[*lastCertain].stack, stack));
            for (Entry& between : std::span(m_entries).subspan(*lastCertain + 1)) {
                if (sharedDepth(between.stack, around) < around.size())
                    between.stack = around;
            }
        }
        if (draft.isCertain)
            lastCertain = m_entries.size();
        m_entries.push_back(draft.entry);
    }
}

std::optional<ModuleStack> ModuleStacks::recordedStack(const Node& node) {
    if (!node.metadata)
        return std::nullopt;
    const auto text = node.metadata->find("nn_module_stack");
    if (text == node.metadata->end())
        return std::nullopt;
    const auto [known, isNew] = m_stacksByText.try_emplace(text->second);
    auto& stack = known->second;
    for (const ModuleFrame& frame : isNew ? moduleStack(node) : std::vector<ModuleFrame>()) {
        if (!stack)
            stack.emplace();
        if (!frame.path.empty() && stack->size() < kMaxModuleDepth)
            stack->push_back(&m_frames.try_emplace({frame.path, frame.call}, frame).first->second);
    }
    return stack ? std::optional(ModuleStack(*stack)) : std::nullopt;
}

/// Converters reorder nodes, which would scatter a module over many groups.
std::vector<ModuleStacks::Draft> ModuleStacks::draftsOfStage(const Graph& stage, const Graph& model) {
    std::unordered_map<std::string_view, size_t> positions;
    for (size_t i = 0; i < model.nodes.size(); ++i)
        positions.emplace(model.nodes[i].name, i);

    std::vector<Draft> drafts;
    for (const Node& node : stage.nodes) {
        std::vector<size_t> origins;
        for (const std::string& origin : node.origins) {
            if (const auto found = positions.find(origin); found != positions.end())
                origins.push_back(found->second);
        }
        std::ranges::sort(origins);
        const bool isFusion = origins.size() <= kMaxFusedOrigins;
        std::optional<ModuleStack> stack = recordedStack(node);
        if (!stack) {
            for (const size_t origin : origins) {
                const std::optional<ModuleStack> other = recordedStack(model.nodes[origin]);
                if (!stack)
                    stack = other;
                else if (other && !isFusion)
                    stack = stack->first(sharedDepth(*stack, *other));
            }
        }
        drafts.push_back({.entry = {&node, stack.value_or(ModuleStack())},
                          .isCertain = stack && isFusion,
                          .rank = origins.empty() ? kUnranked : origins.front()});
    }

    // A node of unknown origin goes with its first consumer, and no node goes before its producers.
    const GraphIndex index(stage);
    for (size_t i = drafts.size(); i-- > 0;) {
        if (drafts[i].rank != kUnranked)
            continue;
        for (const size_t consumer : index.consumers(i))
            drafts[i].rank = std::min(drafts[i].rank, drafts[consumer].rank);
    }
    for (size_t i = 0; i < drafts.size(); ++i) {
        Draft& draft = drafts[i];
        size_t earliest = 0;
        for (const size_t producer : index.producers(i))
            earliest = std::max(earliest, drafts[producer].rank);
        if (draft.rank == kUnranked)
            draft.rank = std::max(earliest, i == 0 ? 0 : drafts[i - 1].rank);
        draft.isCertain = draft.isCertain && earliest <= draft.rank;
        draft.rank = std::max(draft.rank, earliest);
    }
    std::ranges::stable_sort(drafts, {}, &Draft::rank);
    return drafts;
}

} // namespace fxsleuth::viewers
