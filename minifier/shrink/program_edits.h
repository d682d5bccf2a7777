#pragma once

#include "core/graph/program.h"

#include <set>

namespace fxsleuth::minifier {

/// The weights and user inputs that have a tensor, in order.
std::vector<std::string> tensorInputs(const Program& program);
/// Null unless the value is one of those.
const Tensor* findData(const Program& program, const std::string& input);
/// The input's type follows, but for its symbols.
void setData(Program& program, const std::string& input, const Tensor& data);

/// A weight goes after the others and a user input last. The name must be free.
void addInput(Program& program, InputKind kind, const std::string& name, ValueType type, const Tensor& data);
void removeInput(Program& program, const std::string& name);
/// Those that bind a symbol stay.
void removeUnusedInputs(Program& program);

/// Whether an output writes to the input, or is its gradient.
bool isTargeted(const Graph& graph, const Input& input);
/// The integer values that say where to read or write, directly or after arithmetic.
std::set<std::string> findIndices(const Graph& graph);

} // namespace fxsleuth::minifier
