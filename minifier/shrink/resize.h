#pragma once

#include "minifier/shrink/lab.h"
#include "minifier/shrink/size_classes.h"
#include "minifier/shrink/tensor_edits.h"

namespace fxsleuth::minifier {

/// A size for each of SizeClasses::variables().
using SizePlan = std::vector<int64_t>;

/// The program at those sizes, with its data, arguments and types following. Empty if LibTorch rejects it, or
/// a node would do something of another kind, as when an axis shrinks to 1 or an enlargement no longer
/// enlarges.
std::optional<Program> resize(const Program& program, const SizeClasses& classes, const SizePlan& plan,
                              Sampling sampling, Lab& lab);

} // namespace fxsleuth::minifier
