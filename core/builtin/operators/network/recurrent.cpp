#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Over all layers and directions. A step is up to twenty operators.
constexpr int64_t kMaxSteps = 4096;

/// The hidden state, and for an LSTM its memory too. Each is [batch, features].
using State = Values;
/// Takes the products of the input and of the hidden state with their weights.
using Cell = State (*)(const Value& fromInput, const Value& fromHidden, const State& state);

Value gate(const Value& gates, int64_t index, int64_t count) {
    const Size width = gates.size(1) / count;
    return slice(gates, 1, index * width, width);
}

State lstm(const Value& fromInput, const Value& fromHidden, const State& state) {
    const Value gates = fromInput + fromHidden;
    const auto opening = [&](int64_t index) { return unary("sigmoid", gate(gates, index, 4)); };
    const Value kept = opening(1) * state.at(1);
    const Value candidate = unary("tanh", gate(gates, 2, 4));
    const Value memory = kept + opening(0) * candidate;
    const Value shown = unary("tanh", memory);
    return {opening(3) * shown, memory};
}

State gru(const Value& fromInput, const Value& fromHidden, const State& state) {
    const Size width = state[0].size(1);
    const Value resetAndUpdate = slice(fromInput, 1, 0, 2 * width);
    const Value openings = unary("sigmoid", resetAndUpdate + slice(fromHidden, 1, 0, 2 * width));
    const Value reset = gate(openings, 0, 2);
    const Value recalled = reset * gate(fromHidden, 2, 3);
    const Value candidate = unary("tanh", gate(fromInput, 2, 3) + recalled);
    const Value update = gate(openings, 1, 2);
    return (state[0] - candidate) * update + candidate;
}

State rnnTanh(const Value& fromInput, const Value& fromHidden, const State& /*state*/) {
    return unary("tanh", fromInput + fromHidden);
}

State rnnRelu(const Value& fromInput, const Value& fromHidden, const State& /*state*/) {
    return unary("relu", fromInput + fromHidden);
}

State initialState(const Call& call) {
    return call["hx"].as<ArgumentList>() != nullptr ? call.tensors("hx") : State(call.tensor("hx"));
}

template <Cell Step>
Values singleStep(const Call& call) {
    const State state = initialState(call);
    const Value fromInput = linear(call.input(), call.tensor("w_ih"), call.optionalTensor("b_ih"));
    return Step(fromInput, linear(state.at(0), call.tensor("w_hh"), call.optionalTensor("b_hh")), state);
}

/// One layer in one direction.
struct Sweep {
    Value inputWeight;
    Value hiddenWeight;
    std::optional<Value> inputBias;
    std::optional<Value> hiddenBias;
    std::optional<Value> projection;

    Sweep(const Call& call, int64_t index, int64_t count) {
        const Values parameters = call.tensors("params");
        const size_t each = parameters.size() / count;
        const size_t first = index * each;
        inputWeight = parameters.at(first);
        hiddenWeight = parameters.at(first + 1);
        if (call["has_biases"].toBool()) {
            inputBias = parameters.at(first + 2);
            hiddenBias = parameters.at(first + 3);
        }
        if (each % 2 == 1)
            projection = parameters.at(first + each - 1);
    }

    /// Takes and gives [steps, batch, features], and leaves the last state in `state`.
    Value run(const Value& x, State& state, Cell step, bool isBackward) const {
        const int64_t steps = x.size(0);
        const Size batch = x.size(1);
        // The input's product needs no state, so one large one serves all steps.
        const Value fromInputs = linear(x, inputWeight, inputBias);
        Values outputs(steps);
        for (int64_t i = 0; i < steps; ++i) {
            const int64_t time = isBackward ? steps - 1 - i : i;
            const Value fromInput = selectAt(fromInputs, 0, time);
            state = step(fromInput, linear(state[0], hiddenWeight, hiddenBias), state);
            if (projection)
                state[0] = linear(state[0], *projection, std::nullopt);
            outputs[time] = state[0];
        }
        return reshape(concatenate(outputs, 0), {steps, batch, state[0].size(1)});
    }
};

Values unroll(const Call& call, Cell step) {
    const int64_t layers = call.integer("num_layers");
    const int64_t directions = call["bidirectional"].toBool() ? 2 : 1;
    require(!call["train"].toBool() || call["dropout"].toDouble() == 0 || layers == 1,
            "it is random; export the model in eval mode");
    const auto swapBatchAndTime = [&](const Value& x) {
        return call["batch_first"].toBool() ? transpose(x, 0, 1) : x;
    };
    Value x = swapBatchAndTime(call.input());
    require(x.size(0).fixed() * layers * directions <= kMaxSteps,
            "it would unroll to more than {} steps; export it for a shorter sequence, and pass the state on",
            kMaxSteps);
    const State initial = initialState(call);
    std::vector<Values> finals(initial.size());
    for (int64_t layer = 0; layer < layers; ++layer) {
        Values outputs;
        for (int64_t index = layer * directions; index < (layer + 1) * directions; ++index) {
            State state;
            for (const Value& all : initial)
                state.push_back(selectAt(all, 0, index));
            outputs.push_back(
                Sweep(call, index, layers * directions).run(x, state, step, index % directions == 1));
            for (size_t i = 0; i < state.size(); ++i)
                finals.at(i).push_back(state[i]);
        }
        x = concatenate(outputs, 2);
    }
    Values results = swapBatchAndTime(x);
    for (size_t i = 0; i < finals.size(); ++i)
        results.push_back(reshape(concatenate(finals[i], 0), initial[i].shape));
    return results;
}

} // namespace

std::vector<Decomposition> recurrentDecompositions() {
    using C = const Call&;
    return {
        {"lstm.input", [](C c) { return unroll(c, lstm); }},
        {"gru.input", [](C c) { return unroll(c, gru); }},
        {"rnn_tanh.input", [](C c) { return unroll(c, rnnTanh); }},
        {"rnn_relu.input", [](C c) { return unroll(c, rnnRelu); }},
        {"lstm_cell", singleStep<lstm>},
        {"gru_cell", singleStep<gru>},
        {"rnn_tanh_cell", singleStep<rnnTanh>},
        {"rnn_relu_cell", singleStep<rnnRelu>},
    };
}

} // namespace fxsleuth::builtin
