#pragma once

#include "core/graph/name_pool.h"
#include "core/reference/reference.h"

namespace fxsleuth::numerics {

/// Copies a graph's nodes one by one, so that others can go between them.
class Rewriter {
public:
    /// The graph loses its nodes, and must outlive this.
    explicit Rewriter(Graph& graph);

    const std::vector<Node>& originalNodes() const { return m_original; }
    /// Appends it, with each operand that was redirected replaced.
    void keep(Node node);
    /// Appends a call of ATen, and returns the name of its result.
    std::string call(const std::string& op, const std::vector<std::pair<std::string, Argument>>& arguments,
                     ValueType type);
    std::string clone(const std::string& value);
    std::string addConstant(const Tensor& data);
    /// From here on, `replacement` is read in place of `value`.
    void redirect(const std::string& value, const std::string& replacement);
    bool isRedirected(const std::string& value) const { return m_replacements.contains(value); }
    /// Redirects the graph's outputs too.
    void finish();

private:
    Argument current(const std::string& value) const;

    Graph& m_graph;
    NamePool m_names;
    std::vector<Node> m_original;
    std::unordered_map<std::string, std::string> m_replacements;
};

/// The outputs of a changed copy of the model's program; nothing if LibTorch cannot run it.
std::optional<std::vector<Tensor>> runRewritten(Program program, const Model& model, Reference& reference,
                                                const Limits& limits);

} // namespace fxsleuth::numerics
