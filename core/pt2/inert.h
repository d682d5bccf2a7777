#pragma once

#include "core/graph/program.h"

namespace fxsleuth::pt2 {

/// torch pastes a program's names into Python source and runs it. Throws Error unless each of them is only a
/// name there, so that loading a file that we wrote never runs code from the file that we read.
void requireInert(const Program& program);

/// A module may give an attribute any name, even one with quotes, which torch does not escape. Renames those
/// throughout the signature, with a warning.
void renameUnsafeAttributes(Program& program);

/// Whether the text can stand between quotes, unescaped, in Python source.
bool isSafeInQuotes(std::string_view text);

} // namespace fxsleuth::pt2
