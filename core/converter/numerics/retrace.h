#pragma once

#include "core/converter/numerics/taps.h"
#include "core/graph/graph_index.h"
#include "core/reference/reference.h"
#include "core/tensor/compare.h"

namespace fxsleuth::numerics {

/// Compares a value of the graph, with the allowance that its quantisation earns.
Comparison compareValue(const Graph& graph, const GraphIndex& index, const std::string& value,
                        const Tensor& expected, const Tensor& actual, const Tolerance& tolerance);

/// The same for each of the user's tensors.
std::vector<Comparison> compareOutputs(const Graph& graph, const std::vector<Tensor>& expected,
                                       const std::vector<Tensor>& actual, const Tolerance& tolerance);

/// Whether some output is wrong in `these`, and by far more than in `those`.
bool areFarWorse(const std::vector<Comparison>& these, const std::vector<Comparison>& those);

struct Observation {
    Tap tap;
    /// What the converter computed, as integers where the reference has those.
    Tensor converted;
    /// What the reference computes from the converter's values at the taps before this one.
    Tensor own;
    /// Of those two.
    Comparison comparison;
};

/// A run of the reference that goes on from each tap with the converter's value. So no error is handed down,
/// and the two break each tie alike and draw the same random numbers.
struct Retrace {
    std::vector<Observation> observations;
    std::vector<Tensor> outputs;
};

/// `values` has one for each tap. Empty if the reference rejects them, as it does an index out of range.
std::optional<Retrace> retrace(const Model& model, const Recording& recording, const std::vector<Tap>& taps,
                               const std::vector<Tensor>& values, Reference& reference,
                               const Tolerance& tolerance, const Limits& limits);

/// Whether the artifact cannot have gone on with the value that it returned for this tap, since its `outputs`
/// are far nearer to those without it. Some converters get an extra output wrong and the model right.
bool isMisread(const Model& model, const Recording& recording, const Tap& tap, const Tensor& value,
               const std::vector<Tensor>& outputs, Reference& reference, const Tolerance& tolerance,
               const Limits& limits);

/// The user's tensors in the reference's own run.
std::vector<Tensor> recordedOutputs(const Graph& graph, const Recording& recording);
/// The tap's value in the reference's own run.
Tensor recordedValue(const Recording& recording, const Tap& tap);

} // namespace fxsleuth::numerics
