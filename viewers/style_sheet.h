#pragma once

#include "viewers/theme.h"

#include <QPalette>

namespace fxsleuth::viewers {

QPalette paletteFor(const Colors& colors);
/// For the whole application. No widget needs a sheet of its own, which would miss a change of theme.
QString styleSheetFor(const Colors& colors);

} // namespace fxsleuth::viewers
