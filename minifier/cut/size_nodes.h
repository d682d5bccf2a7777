#pragma once

#include "core/graph/name_pool.h"
#include "minifier/cut/size_algebra.h"

namespace fxsleuth::minifier {

/// Makes the nodes that compute symbolic numbers from the sizes of a graph's user inputs.
class SizeNodes {
public:
    /// The graph's inputs must determine every symbol that compute() will meet, and `valueOf` know it.
    SizeNodes(Graph& graph, NamePool& names, Expression::SymbolValues valueOf);

    static bool canCompute(const Expression& expression);
    /// A literal, or a value that is now typed in the graph.
    Argument compute(const Expression& expression);
    /// A node that gives a fixed number.
    Argument constant(int64_t number);
    /// Puts the nodes before all others.
    void prepend() &&;

private:
    Argument readSymbol(const Expression& symbol);
    Argument apply(const std::string& function, const Expression& left, const Expression& right);
    Argument addNode(const std::string& op, std::vector<NamedArgument> arguments, const Expression& result);

    Graph& m_graph;
    NamePool& m_names;
    Expression::SymbolValues m_valueOf;
    std::vector<Node> m_nodes;
    /// By the text of their expression.
    std::map<std::string, Argument> m_computed;
};

} // namespace fxsleuth::minifier
