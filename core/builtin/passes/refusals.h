#pragma once

#include "core/builtin/passes/passes.h"

namespace fxsleuth::builtin {

/// Names each refused node of the user's program once, in the program's order, with its reason and its
/// source line. A node that has bodies is named once for each fault in them.
Failure describeRefusals(const Program& program, const std::string& stage, std::vector<Refusal> refusals);

inline constexpr std::string_view kDeclinedPrefix = "declined.";

/// Turns the node into one that the passes leave alone until `lower`, which lists all refusals at once.
void markDeclined(Node& node, const std::string& reason);

/// Refuses the node now, and marks it likewise.
void refuse(Node& node, const std::string& reason, PassContext& context);

} // namespace fxsleuth::builtin
