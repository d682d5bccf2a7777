#pragma once

#include "core/graph/graph.h"
#include "core/reference/recording.h"

#include <unordered_set>

namespace fxsleuth::minifier {

/// Which values of the whole program are tokens, tensors and constants. The graph and the recording must
/// outlive it.
class ValueRoles {
public:
    ValueRoles(const Graph& graph, const Recording& recording);

    /// For a token, the input from which its chain of effects starts. Null for any other value.
    const Input* findChain(const std::string& value) const;
    bool isTensor(const std::string& value) const;
    /// Whether the value, as the node at `position` reads it, depends only on weights and constants.
    bool isConstant(const std::string& value, size_t position) const;

private:
    void findTokens(const Graph& graph);
    void findVariableValues(const Graph& graph);

    const Recording& m_recording;
    std::unordered_map<std::string, const Input*> m_tokens;
    std::unordered_set<std::string> m_variableValues;
    /// For each storage, the first position that sees a write of variable data.
    std::vector<size_t> m_variableSince;
};

bool isMutation(const Output& output);
bool isGradient(const Output& output);
/// The input that a mutation or a gradient belongs to.
const Input* findTarget(const Graph& graph, const Output& output);

} // namespace fxsleuth::minifier
