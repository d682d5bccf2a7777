#pragma once

#include <string_view>

/// A converter or a script that cannot write fails in ways of its own, which must not pass for verdicts.
namespace fxsleuth {

/// Throws FullDisk if the temporary folder has next to no room.
void requireScratchSpace();

/// Throws FullDisk if what a child printed says that a disk is full. `child` names it: "the script".
void requireNoComplaintOfSpace(std::string_view child, std::string_view printed);

} // namespace fxsleuth
