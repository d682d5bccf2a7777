#pragma once

#include "core/torch/interpreter.h"

namespace fxsleuth::libtorch {

/// A call of a `higher_order` operator, whose operands go by position.
struct Call {
    Interpreter& interpreter;
    const Node& node;
    const Interpreter::LookUp& lookUp;

    const Argument& argument(size_t position) const;
    c10::IValue value(size_t position) const { return toIValue(argument(position), lookUp); }
    /// The operands from `first` up to `last`, with lists flattened.
    Values flat(size_t first, size_t last = SIZE_MAX) const;
    /// Runs the subgraph at `position`.
    Values run(size_t position, Values inputs, const Values& moreInputs = {}) const;
};

bool canRunHigherOrder(std::string_view op);
/// Returns its flat results.
Values runHigherOrder(const Call& call);

// These wrap one ordinary operator instead of a subgraph.
Values runWithEffects(const Call& call);
Values runOutDType(const Call& call);
Values runAutoFunctionalized(const Call& call);
Values runAutoFunctionalizedV2(const Call& call);

} // namespace fxsleuth::libtorch
