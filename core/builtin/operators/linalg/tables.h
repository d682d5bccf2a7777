#pragma once

#include "core/builtin/rules.h"

namespace fxsleuth::builtin {} // namespace fxsleuth::builtin
