#pragma once

#include "viewers/structure/module_tree.h"

#include <span>

namespace fxsleuth::viewers {

/// One value on its way from a node or an input to a node or an output.
struct Flow {
    ItemId producer = kNoItem;
    ItemId consumer = kNoItem;
    const ValueType* type = nullptr;
};

struct Nesting {
    /// Each group is followed by all that is in it.
    std::vector<Item> items;
    /// Sorted by producer, then by consumer.
    std::vector<Flow> flows;
};

// The steps that make a ModuleTree, in order.

/// A group for each call of a module, and for each body of control flow.
Nesting nestByModules(const Graph& graph, const Graph* model);

/// Adds the groups that are no modules: folds of repeated layers, inline code and sections.
void foldGroups(std::vector<Item>& items, std::span<const Flow> flows);

/// Splits each flow at the borders that it crosses, and chooses the stubs.
void addLinks(std::vector<Item>& items, std::span<const Flow> flows);

} // namespace fxsleuth::viewers
