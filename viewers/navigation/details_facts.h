#pragma once

#include "core/graph/graph.h"

#include <QStringList>

/// The parts of a details page that hold no links, as rich text.
namespace fxsleuth::viewers {

/// The innermost module around all of the nodes.
QString describeModule(const Graph& graph, const std::vector<size_t>& nodes);
/// What an artifact says about an operator and its tensors.
QStringList describeFacts(const Node& node);
QStringList describeWeights(const Graph& graph);

} // namespace fxsleuth::viewers
