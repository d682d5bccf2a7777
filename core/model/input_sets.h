#pragma once

#include "core/model/model.h"

namespace fxsleuth {

/// With the model's own.
inline constexpr int kDefaultInputSets = 3;

/// What makeSimilarInputs needs for one set of inputs.
struct InputRecipe {
    /// "seeded inputs 2", "the largest sizes (s0 = 64)".
    std::string name;
    uint64_t seed = 0;
    std::map<std::string, int64_t> symbols;
    bool changesSizes = false;
};

/// Enough sets at the example's sizes to make `count` with the example, then the smallest and the largest
/// dynamic sizes that are worth a run. The program must have example inputs.
std::vector<InputRecipe> planInputSets(const Program& program, int count);

/// The model on other inputs, without a copy of its weights. It is good while the model and the folder last.
/// Throws Error.
Model reopenWithInputs(const Model& model, const std::vector<Datum>& inputs, const ScratchFolder& folder);

} // namespace fxsleuth
