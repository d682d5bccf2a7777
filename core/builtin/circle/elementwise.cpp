#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/operation.h"

#include <limits>

namespace fxsleuth::builtin::circle {
namespace {

using Result = std::optional<Value>;

Result flattenManyAxes(const Operation& op) {
    if (std::ssize(op.shape) <= findOnertKernel(op.name)->maxRank)
        return std::nullopt;
    ArgumentList flat;
    for (size_t i = 0; i < op.operands.size(); ++i) {
        const Value x = op.operand(i);
        flat.emplace_back(x.count() == 1 ? reshape(x, {1})
                                         : reshape(broadcast(x, op.shape), {product(op.shape)}));
    }
    return reshape(emit(op.on(flat, op.dtype, {product(op.shape)})), op.shape);
}

/// onert gives the largest float in place of an infinite quotient.
Result divide(const Operation& op) {
    if (op.dtype != DType::Float32)
        return std::nullopt;
    const Value quotient = emitUnchanged(op);
    const Value largest = like(quotient, double{std::numeric_limits<float>::max()});
    return select(compare("EQUAL", unary("ABS", quotient), largest), binary("ADD", quotient, quotient),
                  quotient);
}

Result extremeOfIntegers(const Operation& op) {
    if (onertTakes(op.name, op.dtype))
        return std::nullopt;
    const Value first = op.operand(0);
    const Value second = op.operand(1);
    const Value takesSecond =
        cast(compare(op.name == "MAXIMUM" ? "LESS" : "GREATER", first, second), op.dtype);
    // The difference may wrap round, but then so does the sum.
    return binary("ADD", first, binary("MUL", takesSecond, binary("SUB", second, first)));
}

Result remainderOfInt32(const Operation& op) {
    if (op.dtype != DType::Int32)
        return std::nullopt;
    return cast(binary("FLOOR_MOD", cast(op.operand(0), DType::Int64), cast(op.operand(1), DType::Int64)),
                op.dtype);
}

Result ceiling(const Operation& op) {
    return unary("NEG", unary("FLOOR", unary("NEG", op.operand(0))));
}

Result hardSwish(const Operation& op) {
    const Value x = op.operand(0);
    const Value gate = emit({op.builder,
                             "ADD",
                             {x, like(x, 3)},
                             x.dtype,
                             x.shape,
                             {{"fused_activation_function", std::string("RELU6")}}});
    return binary("MUL", x, binary("MUL", gate, like(x, 1.0 / 6)));
}

/// These kernels pass on a NaN only from their second operand.
Result clampToOne(const Operation& op) {
    const Value x = op.operand(0);
    return binary("MINIMUM", like(x, 1), binary("MAXIMUM", like(x, -1), x));
}

Result prelu(const Operation& op) {
    const Value x = op.operand(0);
    return select(compare("GREATER", x, like(x, 0)), x, binary("MUL", x, op.operand(1)));
}

Result squaredDifference(const Operation& op) {
    return op.shape.empty() ? Result(unary("SQUARE", binary("SUB", op.operand(0), op.operand(1))))
                            : std::nullopt;
}

} // namespace

std::vector<Adaptation> elementwiseAdaptations() {
    return {
        {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM "
         "FLOOR_DIV "
         "FLOOR_MOD POW SELECT_V2 SQUARED_DIFFERENCE",
         flattenManyAxes},
        {"CEIL", ceiling},
        {"DIV", divide},
        {"FLOOR_MOD", remainderOfInt32},
        {"HARD_SWISH", hardSwish},
        {"MAXIMUM MINIMUM", extremeOfIntegers},
        {"PRELU", prelu},
        {"RELU_N1_TO_1", clampToOne},
        {"SQUARED_DIFFERENCE", squaredDifference},
    };
}

} // namespace fxsleuth::builtin::circle
