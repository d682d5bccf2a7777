#pragma once

#include "minifier/hunt/pursuit.h"

/// Puts a culprit through the steps of minifier/shrink. If one throws, the culprit keeps what was achieved.
namespace fxsleuth::minifier {

/// Bypasses nodes and, if the settings allow, shrinks sizes and values.
void simplifyCulprit(Culprit& culprit, Pursuit& pursuit);

void anonymizeCulprit(Culprit& culprit, Pursuit& pursuit);

} // namespace fxsleuth::minifier
