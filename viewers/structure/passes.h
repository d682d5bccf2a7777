#pragma once

#include "viewers/module_tree.h"

#include <span>

namespace fxsleuth::viewers {

/// One value on its way from a node or an input to a node or an output.
struct Flow {
    ItemId producer = kNoItem;
    ItemId consumer = kNoItem;
    const ValueType* type = nullptr;
};

// The steps that finish a ModuleTree. Both take the flows sorted by producer, then by consumer.

/// Adds the groups that are no modules: folds of repeated layers, inline code and sections.
/// Each group of `items` must be followed by all that is in it.
void foldGroups(std::vector<Item>& items, std::span<const Flow> flows);

/// Splits each flow at the borders that it crosses, and chooses the stubs.
void addLinks(std::vector<Item>& items, std::span<const Flow> flows);

} // namespace fxsleuth::viewers
