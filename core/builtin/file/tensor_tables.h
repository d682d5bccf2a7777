#pragma once

#include "core/builtin/weight_pool.h"
#include "core/graph/name_pool.h"
#include "tflite_generated.h"

namespace fxsleuth::builtin {

/// The tensors of one subgraph.
class TensorTables {
public:
    TensorTables(const Graph& graph, flatbuffers::FlatBufferBuilder& builder, WeightPool& weights)
        : m_graph(graph), m_builder(builder), m_weights(weights) {}

    /// The number of the value's tensor. A new one gets the name, numbered if that is taken.
    int32_t add(const std::string& value, const std::string& name, bool writesSignature = true);
    const std::vector<flatbuffers::Offset<tflite::Tensor>>& tables() const { return m_tables; }
    /// The entries of a signature.
    std::vector<flatbuffers::Offset<tflite::TensorMap>> namesOf(const std::vector<int32_t>& tensors);

private:
    const Graph& m_graph;
    flatbuffers::FlatBufferBuilder& m_builder;
    WeightPool& m_weights;
    NamePool m_namePool;
    std::vector<flatbuffers::Offset<tflite::Tensor>> m_tables;
    std::vector<std::string> m_names;
    std::unordered_map<std::string, int32_t> m_indices;
};

} // namespace fxsleuth::builtin
