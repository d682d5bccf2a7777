#pragma once

#include "core/graph/program.h"

#include <set>

namespace fxsleuth::minifier {

/// Each word of the user's, with what stands in its place.
using Renaming = std::map<std::string, std::string, std::less<>>;

/// Without stack traces, module stacks and other metadata, in nested graphs too.
Program withoutMetadata(Program program);

/// Also with plain names for values, nodes, weights, subgraphs and the method, with flat inputs and outputs,
/// and without the messages of assertions. Nodes keep their order. A name that `renaming` has keeps that
/// replacement, so that two versions of a program agree; the others are added.
Program withoutNames(Program program, Renaming& renaming);

/// The attributes, modules, classes, files, functions and lines of code that the graph tells of.
Renaming sourceWordsOf(const Graph& graph);

/// The operators that neither PyTorch nor a converter defines.
std::set<std::string> customOperatorsOf(const Graph& graph);

} // namespace fxsleuth::minifier
