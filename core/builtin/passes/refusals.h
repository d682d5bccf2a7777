#pragma once

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

/// Names each refused node of the user's program once, in the program's order, with its reason and its
/// source line. A node that has bodies is named once for each fault in them.
Failure describeRefusals(const Program& program, const std::string& stage, std::vector<Refusal> refusals);

/// Refuses the node, and turns it into one that the passes up to `lower` leave alone.
void refuse(Node& node, const std::string& reason, PassContext& context);

} // namespace fxsleuth::builtin
