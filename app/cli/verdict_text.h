#pragma once

#include "core/converter/check.h"

namespace fxsleuth::cli {

/// The summary, then what else is known: each output's error, the rest of the message, the end of the log.
void printVerdict(const Verdict& verdict);

} // namespace fxsleuth::cli
