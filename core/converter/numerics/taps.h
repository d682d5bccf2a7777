#pragma once

#include "core/converter/converter.h"
#include "core/reference/recording.h"

namespace fxsleuth::numerics {

/// A node's result, as it is just after that node.
struct Tap {
    size_t node = 0;
    std::string value;

    auto operator<=>(const Tap&) const = default;
};

/// Whether the node wrote its result over an operand.
bool isInPlace(const Recording& recording, const Tap& tap);
/// Whether the result shares the storage of an earlier value, and leaves that unchanged.
bool isView(const Recording& recording, const Tap& tap);
/// False for what is no tensor with defined contents, and for a view that writes go through.
bool canTap(const Graph& graph, const Recording& recording, const Tap& tap);
/// For each node, whether its results follow from weights and constants alone, so that converters fold it.
std::vector<bool> findConstantNodes(const Graph& graph, const Recording& recording);
/// Its place among the user's outputs, if it is one of them.
std::optional<size_t> findAmongOutputs(const std::vector<std::string>& outputs, const Recording& recording,
                                       const Tap& tap);

/// What a converted model computed.
struct Readings {
    std::vector<Tensor> outputs;
    /// One for each tap.
    std::vector<Tensor> values;
};

/// A conversion of the model that returns the taps as further outputs.
class TappedArtifact {
public:
    /// The taps are in the graph's order. Throws Cancelled.
    TappedArtifact(const Model& model, const Recording& recording, const std::vector<Tap>& taps,
                   Converter& converter, const Limits& limits);

    /// Empty if the converter or its runtime refuses.
    std::optional<Readings> read(const std::vector<Datum>& inputs, const Limits& limits);
    /// Why the last reading was empty.
    const Failure& refusal() const { return m_refusal; }

private:
    Converter& m_converter;
    std::optional<Artifact> m_artifact;
    Failure m_refusal;
    size_t m_ownOutputs = 0;
    size_t m_allOutputs = 0;
    /// For each tap, its place among the outputs.
    std::vector<size_t> m_places;
};

} // namespace fxsleuth::numerics
