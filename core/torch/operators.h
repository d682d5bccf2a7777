#pragma once

#include "core/graph/graph.h"

/// LibTorch's operators behind our own types. Only fxsleuth-worker and its tests link this library.
namespace fxsleuth::libtorch {

std::string version();

struct Parameter {
    std::string name;
    std::optional<Argument> defaultValue;
    bool isWritten = false; ///< `Tensor(a!)`.
    bool isAliased = false; ///< `Tensor(a)` or `Tensor(a!)`: a result may be a view of it.
};

struct OperatorSchema {
    std::vector<Parameter> parameters;
};

/// Null if LibTorch has no such operator. `op` is as in Node: "aten.add.Tensor".
const OperatorSchema* findSchema(const std::string& op);

/// Gives the node all of its operator's arguments, in the schema's order. Leaves an unknown operator alone.
void addDefaultArguments(Node& node);

/// Runs one node, and returns its results in order; tensors are not copied either way, and a write to an
/// operand goes to a private copy. Throws Error with LibTorch's message.
std::vector<Datum> evaluate(const Node& node, const std::function<Datum(const std::string& value)>& operand);

/// Runs a graph on its flat user inputs, and returns every output. Throws Error that names the node.
std::vector<Datum> runGraph(const Graph& graph, const std::vector<Datum>& userInputs);

} // namespace fxsleuth::libtorch
