#pragma once

#include "minifier/repro/script.h"

namespace fxsleuth::minifier {

/// Writes all the methods of a model, in the form in which the hunt's judge took them. Throws Error.
void writeProgram(const Model& model, const HuntResult& result, const fs::path& file,
                  AtomicFile::Durability durability);

/// Writes repro.py, and its data file if it has one. Throws Error.
void writeScript(const Script& script, const fs::path& folder, AtomicFile::Durability durability);

} // namespace fxsleuth::minifier
