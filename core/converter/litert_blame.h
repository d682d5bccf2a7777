#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Leads from an operator that LiteRT says has failed to the user's nodes, for the latest .tflite of a
/// converter.
class LiteRtBlame {
public:
    /// What the names of the artifact's tensors hold.
    enum class Naming { Stamps, Values };

    LiteRtBlame() = default;
    LiteRtBlame(fs::path artifact, const Graph& source, Naming naming);

    /// Sets the failure's nodes, if the artifact is this one and the runtime has named an operator of it.
    void apply(const fs::path& artifact, Failure& failure) const;

private:
    std::vector<std::string> originsInName(const Node& op) const;
    std::vector<std::string> originsOf(const Graph& converted, size_t position) const;

    fs::path m_artifact;
    Naming m_naming = Naming::Stamps;
    std::vector<std::string> m_nodes;
    /// The node that makes each value, and each tensor that is returned; empty for an input.
    std::unordered_map<std::string, std::string> m_producers;
    std::vector<std::string> m_outputProducers;
};

} // namespace fxsleuth
