#pragma once

#include "core/graph/program.h"

#include <set>

/// State is a weight that a program writes to. From `functionalise` until `lower` it is an input without
/// data, so that nothing folds it, and each new value is an output. Then it is a variable of LiteRT.
namespace fxsleuth::builtin {

bool isState(const Graph& graph, const Input& input);
bool isState(const Output& output);

/// The attributes of the weights that a functional graph has new values for.
std::set<std::string> writtenState(const Graph& graph);
/// Takes the data of the weights with these attributes. Returns a reason to refuse for each other weight that
/// shares their memory.
std::vector<std::string> turnIntoState(Graph& graph, const std::set<std::string>& targets);

/// Null if the program has no weight with this attribute.
const Tensor* initialValue(const Program& program, const std::string& target);

/// Replaces the state among a lowered graph's inputs and outputs by reads and writes of variables.
void lowerState(Graph& graph);

/// Starts each graph that uses a variable with a call of one subgraph that initialises them all, once.
/// Throws Error if the programs disagree about a variable.
void initialiseState(const std::vector<const Program*>& programs, std::vector<Graph>& graphs);

} // namespace fxsleuth::builtin
