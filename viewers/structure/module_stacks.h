#pragma once

#include "core/graph/source_info.h"

#include <span>

namespace fxsleuth::viewers {

/// Module calls from the outermost, without the root. Equal calls are the same object.
using ModuleStack = std::span<const ModuleFrame* const>;

size_t sharedDepth(ModuleStack a, ModuleStack b);

/// A graph's nodes with the modules to draw them in, in an order that keeps each module's nodes together.
/// Producers come before their consumers.
class ModuleStacks {
public:
    struct Entry {
        const Node* node = nullptr;
        ModuleStack stack;
    };

    /// If `graph` is a stage of `model`, it follows the order and the modules of that.
    ModuleStacks(const Graph& graph, const Graph* model);
    ModuleStacks(const ModuleStacks&) = delete;
    ModuleStacks& operator=(const ModuleStacks&) = delete;

    size_t size() const { return m_entries.size(); }
    const Entry& operator[](size_t position) const { return m_entries[position]; }

private:
    struct Draft;

    std::optional<ModuleStack> recordedStack(const Node& node);
    std::vector<Draft> draftsOfStage(const Graph& stage, const Graph& model);

    std::map<std::pair<std::string, int>, ModuleFrame> m_frames;
    std::unordered_map<std::string_view, std::optional<std::vector<const ModuleFrame*>>> m_stacksByText;
    std::vector<Entry> m_entries;
};

} // namespace fxsleuth::viewers
