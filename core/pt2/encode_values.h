#pragma once

#include "core/pt2/encode.h"

namespace fxsleuth::pt2 {

std::string_view encodeBool(bool flag);
std::string encodeFloat(double value);
std::string encodeBound(std::optional<int64_t> bound);
std::string encodeLiteral(const Datum& value);
/// The example itself if there is no expression, and otherwise its hint.
std::string encodeNumber(const Datum& example, const std::string& expression, TorchRelease release);

} // namespace fxsleuth::pt2
