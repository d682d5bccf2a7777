#pragma once

#include "core/converter/converter.h"

namespace fxsleuth::minifier {

enum class Outcome { SameFailure, Pass, OtherFailure, Invalid };

std::string_view nameOf(Outcome outcome);

/// What became of one candidate.
struct Trial {
    Outcome outcome = Outcome::Pass;
    /// Set for either kind of failure.
    std::optional<Failure> failure;
};

} // namespace fxsleuth::minifier
