#include "core/torch/higher_order.h"

#include "core/support/error.h"

#include <ATen/ops/stack.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

// Declared in ATen/autocast_mode.h, which includes every operator.
namespace at::autocast {
// NOLINTBEGIN(readability-identifier-naming)
TORCH_API bool is_autocast_enabled(at::DeviceType deviceType);
TORCH_API void set_autocast_enabled(at::DeviceType deviceType, bool enabled);
TORCH_API at::ScalarType get_autocast_dtype(at::DeviceType deviceType);
TORCH_API void set_autocast_dtype(at::DeviceType deviceType, at::ScalarType dtype);
// NOLINTEND(readability-identifier-naming)
} // namespace at::autocast

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;

bool isTrue(const IValue& value) {
    return value.isTensor() ? value.toTensor().is_nonzero() : value.toScalar().toBool();
}

/// cond(predicate, if true, if false, operands)
Values runCond(const Call& call) {
    return call.run(isTrue(call.value(0)) ? 1 : 2, call.flat(3));
}

/// while_loop(condition, body, carried, additional)
Values runWhileLoop(const Call& call) {
    Values carried = call.flat(2, 2);
    const Values additional = call.flat(3);
    while (isTrue(call.run(0, carried, additional).at(0)))
        carried = call.run(1, carried, additional);
    return carried;
}

/// Runs the body on each row of `sequences`. It returns the next carry, then values that are stacked.
Values scanRows(const Call& call, Values carry, const Values& sequences, const Values& additional) {
    const int64_t rows = sequences.at(0).toTensor().size(0);
    if (rows == 0)
        throw Error("it has no rows to run over");
    std::vector<std::vector<at::Tensor>> columns;
    for (int64_t row = 0; row < rows; ++row) {
        Values inputs = carry;
        for (const IValue& sequence : sequences)
            inputs.emplace_back(sequence.toTensor().select(0, row));
        const Values results = call.run(0, inputs, additional);
        if (results.size() < carry.size())
            throw Error("its body returns too few values");
        std::copy_n(results.begin(), carry.size(), carry.begin());
        columns.resize(results.size() - carry.size());
        for (size_t i = 0; i < columns.size(); ++i)
            columns[i].push_back(results[carry.size() + i].toTensor());
    }
    for (const auto& column : columns)
        carry.emplace_back(at::stack(column));
    return carry;
}

/// map_impl(body, sequences, additional)
Values runMap(const Call& call) {
    return scanRows(call, {}, call.flat(1, 1), call.flat(2));
}

/// scan(body, initial carry, sequences, additional)
Values runScan(const Call& call) {
    return scanRows(call, call.flat(1, 1), call.flat(2, 2), call.flat(3));
}

/// associative_scan(combine, sequences, additional). The body is traced for one row of each side.
Values runAssociativeScan(const Call& call) {
    const Values sequences = call.flat(1, 1);
    const Values additional = call.flat(2);
    const int64_t rows = sequences.at(0).toTensor().size(0);
    Values results;
    for (const IValue& sequence : sequences)
        results.emplace_back(sequence.toTensor().clone(c10::MemoryFormat::Contiguous));
    for (int64_t row = 1; row < rows; ++row) {
        Values inputs;
        for (const int64_t side : {row - 1, row}) {
            for (const IValue& result : results)
                inputs.emplace_back(result.toTensor().select(0, side));
        }
        const Values combined = call.run(0, inputs, additional);
        // One result may be another's row itself, so none is stored until all are copied.
        std::vector<at::Tensor> copies;
        for (const IValue& value : combined)
            copies.push_back(value.toTensor().clone());
        for (size_t i = 0; i < results.size(); ++i)
            results[i].toTensor().select(0, row).copy_(copies.at(i));
    }
    return results;
}

/// hints_wrapper(body, operands, keyword operands, hints=...)
Values runHintsWrapper(const Call& call) {
    Values inputs = call.flat(1, 1);
    if (const auto* keywords = call.argument(2).as<ArgumentDict>()) {
        for (const NamedArgument& keyword : *keywords)
            appendFlat(inputs, toIValue(keyword.value, call.lookUp));
    }
    return call.run(0, inputs);
}

/// wrap_with_set_grad_enabled(enabled, body, *operands). Nothing here computes gradients.
Values runGradRegion(const Call& call) {
    return call.run(1, call.flat(2));
}

class AutocastScope {
public:
    AutocastScope(bool isEnabled, at::ScalarType dtype) { set(isEnabled, dtype); }
    AutocastScope(const AutocastScope&) = delete;
    AutocastScope& operator=(const AutocastScope&) = delete;
    ~AutocastScope() { set(m_wasEnabled, m_previousDType); }

private:
    static void set(bool isEnabled, at::ScalarType dtype) {
        at::autocast::set_autocast_enabled(at::kCPU, isEnabled);
        at::autocast::set_autocast_dtype(at::kCPU, dtype);
    }

    bool m_wasEnabled = at::autocast::is_autocast_enabled(at::kCPU);
    at::ScalarType m_previousDType = at::autocast::get_autocast_dtype(at::kCPU);
};

/// wrap_with_autocast(device type, dtype, enabled, cache enabled, body, *operands)
Values runAutocastRegion(const Call& call) {
    // As in PyTorch, a region for another device does nothing to CPU tensors.
    if (call.argument(0).toString() != "cpu")
        return call.run(4, call.flat(5));
    const AutocastScope scope(call.argument(2).toBool(),
                              call.argument(1).isNone() ? at::kBFloat16 : call.value(1).toScalarType());
    return call.run(4, call.flat(5));
}

/// invoke_subgraph(body, identifier, *operands)
Values runInvokeSubgraph(const Call& call) {
    return call.run(0, call.flat(2));
}

const std::map<std::string_view, Values (*)(const Call&)> kOperators{
    {"higher_order.associative_scan", runAssociativeScan},
    {"higher_order.auto_functionalized", runAutoFunctionalized},
    {"higher_order.auto_functionalized_v2", runAutoFunctionalizedV2},
    {"higher_order.cond", runCond},
    {"higher_order.hints_wrapper", runHintsWrapper},
    {"higher_order.invoke_subgraph", runInvokeSubgraph},
    {"higher_order.map_impl", runMap},
    {"higher_order.out_dtype", runOutDType},
    {"higher_order.scan", runScan},
    {"higher_order.while_loop", runWhileLoop},
    {"higher_order.with_effects", runWithEffects},
    {"higher_order.wrap_with_autocast", runAutocastRegion},
    {"higher_order.wrap_with_set_grad_enabled", runGradRegion},
};

} // namespace

const Argument& Call::argument(size_t position) const {
    if (position >= node.arguments.size())
        throw Error("it has too few operands");
    return node.arguments[position].value;
}

Values Call::flat(size_t first, size_t last) const {
    Values values;
    for (size_t i = first; i <= last && i < node.arguments.size(); ++i) {
        if (node.arguments[i].passing != NamedArgument::Passing::Keyword)
            appendFlat(values, value(i));
    }
    return values;
}

Values Call::run(size_t position, Values inputs, const Values& moreInputs) const {
    const auto* subgraph = argument(position).as<Subgraph>();
    if (subgraph == nullptr)
        throw Error("its operand {} is not a graph", position);
    inputs.insert(inputs.end(), moreInputs.begin(), moreInputs.end());
    // The built-in converter gives a body weights of its own.
    const Graph& body = *subgraph->graph;
    for (size_t i = 0; i < body.inputs.size() && i <= inputs.size(); ++i) {
        if (const Tensor* weight = body.findWeight(body.inputs[i].name))
            inputs.insert(inputs.begin() + static_cast<ptrdiff_t>(i), interpreter.lend(*weight));
    }
    return interpreter.runGraph(body, inputs);
}

bool canRunHigherOrder(std::string_view op) {
    return kOperators.contains(op);
}

Values runHigherOrder(const Call& call) {
    const auto found = kOperators.find(call.node.op);
    if (found == kOperators.end())
        throw Error("fxsleuth cannot run this control-flow operator");
    return found->second(call);
}

} // namespace fxsleuth::libtorch
