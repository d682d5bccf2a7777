#pragma once

#include "core/reference/recording.h"
#include "core/reference/reference.h"

namespace fxsleuth::numerics {

/// What --precision may round: a layer's weight, and the tensor that it multiplies. Both are
/// positions among the node's operands, which hold in a copy of the program with other names too.
struct Layer {
    size_t weight = 0;
    /// The weight has a scale for each position along this axis.
    int64_t channelAxis = 0;
    /// Empty for a table of embeddings.
    std::optional<size_t> input;
    /// The input has a scale for each position along the axes before this one.
    int64_t firstInputAxis = 0;
};

/// By the name of the node.
using Layers = std::multimap<std::string, Layer>;

Layers findLayers(const Graph& graph, const Recording& recording);

/// The tensors that the model returns if those values are rounded to int8, or the weights to the digits of
/// float16. Empty if there are no layers.
std::optional<std::vector<Tensor>> runRounded(const Model& model, const Layers& layers, DType precision,
                                              Reference& reference, const Limits& limits);

} // namespace fxsleuth::numerics
