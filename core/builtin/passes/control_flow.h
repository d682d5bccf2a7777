#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin {

/// A `cond` or a `while_loop`, taken apart to be edited. The user inputs of both bodies match the carried
/// operands, then the shared ones.
struct ControlFlow {
    /// None for a loop.
    Argument predicate;
    /// The branches for true and for false, or a loop's test and its step.
    std::array<Graph, 2> bodies;
    ArgumentList carried;
    ArgumentList shared;

    /// Empty for any other operator.
    static std::optional<ControlFlow> of(const Node& node);
    /// Sets the node's operator and arguments.
    void storeIn(Node& node) &&;

    bool isLoop() const { return predicate.isNone(); }
    Graph& test() { return bodies[0]; }
    Graph& step() { return bodies[1]; }
};

/// Whether it is one of those two, or a scan that can become a loop.
bool isControlFlow(const Node& node);

/// How many arguments it has, besides the list of those that it writes to, which its bodies show too.
size_t operandCount(const Node& node);

/// The user input at this position among the body's.
std::vector<Input>::iterator bodyInput(Graph& body, size_t position);

/// A builder that goes on after the graph's last node, on behalf of `source`.
Builder resumeBuilding(Graph& graph, const Node& source);

/// An ATen call whose result has a name and a type already.
Node definitionOf(const std::string& value, const std::string& op, const ArgumentList& arguments,
                  const Node& source);

/// Rewrites `scan`, `map_impl` or `associative_scan` as a `while_loop`, and leaves any other node alone.
void rewriteScanAsLoop(Node& node, Graph& graph, Builder& builder, NamePool& names);

} // namespace fxsleuth::builtin
