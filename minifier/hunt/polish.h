#pragma once

#include "minifier/hunt/pursuit.h"

/// Puts a culprit through the steps of minifier/shrink.
namespace fxsleuth::minifier {

/// Bypasses nodes and, if the settings allow, shrinks sizes and values. If it throws, the culprit keeps what
/// was achieved.
void simplifyCulprit(Culprit& culprit, Pursuit& pursuit);

/// If it throws, the culprit is as it was.
void anonymizeCulprit(Culprit& culprit, Pursuit& pursuit);
/// For a hunt that can run no more trials.
void anonymizeCulpritUnchecked(Culprit& culprit, Pursuit& pursuit);

} // namespace fxsleuth::minifier
