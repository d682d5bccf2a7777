#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value filled(const Call& call, const Argument& content) {
    return full(call.builder, call.shape(), content, call.dtype());
}

bool isNumber(const Argument& argument, double number) {
    return argument.as<ValueRef>() == nullptr && argument.toDouble() == number;
}

/// The type in which a sequence is computed.
DType workingType(const Call& call) {
    return isFloating(call.dtype()) && call.dtype() != DType::Float64 ? DType::Float32 : call.dtype();
}

Values arithmeticSequence(const Call& call) {
    Value items = positions(call.builder, call.shape().at(0), workingType(call));
    if (call.has("step"))
        items = scaled(items, call["step"]);
    if (call.has("start") && !isNumber(call["start"], 0))
        items = items + call["start"];
    return cast(items, call.dtype());
}

/// Each half counts from its own end, as in PyTorch, so both ends are exact.
Value evenlySpaced(const Call& call) {
    require(isFloating(call.dtype()), "it rounds its steps to integers");
    Builder& builder = call.builder;
    const DType dtype = workingType(call);
    const auto number = [&](const Size& size) { return builder.scalar(builder.number(size), dtype); };
    const Size count = call.shape().at(0);
    const Value start = operand(builder, call["start"], dtype);
    const Value end = operand(builder, call["end"], dtype);
    if (count == 1)
        return flatten(start);
    const Value step = (end - start) / number(larger(count - 1, 1));
    const Value index = positions(builder, count, dtype);
    return where(compare("lt", index, number(larger(count / 2, 1))), start + step * index,
                 end - step * (number(count - 1) - index));
}

Values geometricSequence(const Call& call) {
    const Value exponents = evenlySpaced(call);
    return cast(binary("pow.Tensor_Tensor", call.builder.scalar(call["base"], exponents.dtype), exponents),
                call.dtype());
}

Values identity(const Call& call) {
    const Sizes shape = call.shape();
    return cast(diagonalMask(call.builder, shape.at(0), shape.at(1)), call.dtype());
}

} // namespace

std::vector<Decomposition> factoryDecompositions() {
    using C = const Call&;
    return {
        {"copy fill.Scalar fill.Tensor prims::fill", [](C c) -> Values { return filled(c, c.argument(1)); }},
        {"full full_like new_full prims::full prims::full_like",
         [](C c) -> Values { return filled(c, c["fill_value"]); }},
        {"prims::scalar_tensor", [](C c) -> Values { return filled(c, c.argument(0)); }},
        {"ones ones_like new_ones", [](C c) -> Values { return filled(c, 1); }},
        {"zero zeros zeros_like new_zeros", [](C c) -> Values { return filled(c, 0); }},
        // Any content is right for these.
        {"empty.memory_format empty_like new_empty empty_strided new_empty_strided empty_permuted "
         "prims::empty_strided prims::empty_permuted",
         [](C c) -> Values { return filled(c, 0); }},
        {"arange arange.start arange.start_step prims::iota", arithmeticSequence},
        {"linspace linspace.Tensor_Tensor linspace.Tensor_Scalar linspace.Scalar_Tensor",
         [](C c) -> Values { return cast(evenlySpaced(c), c.dtype()); }},
        {"logspace logspace.Tensor_Tensor logspace.Tensor_Scalar logspace.Scalar_Tensor", geometricSequence},
        {"eye eye.m", identity},
    };
}

} // namespace fxsleuth::builtin
