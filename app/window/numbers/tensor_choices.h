#pragma once

#include "app/window/workbench/document.h"
#include "core/converter/numerics/taps.h"
#include "viewers/selection_model.h"

namespace fxsleuth::app {

/// A tensor that can be inspected.
struct TensorChoice {
    std::string name;
    /// "result", "operand", "weight", "input", "output" or "stage constant".
    std::string role;
    std::string type;
    /// Of what needs no run: a weight or an example input.
    std::optional<Tensor> data;
    /// Of an activation in a model: the node that made it, and the position in the graph at which it is read.
    std::optional<size_t> producer;
    size_t position = 0;
    /// Why it has no values, if it has none.
    std::string whyMissing;
};

/// The document's model, with the inputs that its verdict is about.
const Model& judgedModel(const Document& document);

/// The results, operands and weights of the selected nodes, from the last node back, and at most a few
/// hundred. The value called `wanted` is among them if the model has it.
std::vector<TensorChoice> listTensors(const Document& document, const viewers::SelectionModel& selection,
                                      const std::string& wanted = {});

} // namespace fxsleuth::app
