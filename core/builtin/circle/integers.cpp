#include "core/builtin/circle/kernels.h"
#include "core/builtin/circle/operation.h"

#include <algorithm>
#include <bit>

// Most of onert's kernels move only floats. An integer travels through them as a sum of floats, each of which
// holds what the ones before it have rounded away.
namespace fxsleuth::builtin::circle {
namespace {

constexpr int kBitsInFloat = 24;

/// Enough bits for the magnitude of any element.
int bitsOf(const Value& x) {
    if (const Tensor* data = x.constant()) {
        uint64_t all = 0;
        for (const int64_t element : data->toInts())
            all |= static_cast<uint64_t>(element < 0 ? ~element : element);
        return std::bit_width(all);
    }
    const int bits = static_cast<int>(8 * sizeOf(x.dtype));
    const Node* producer = x.builder->producerOf(x.name);
    if (producer == nullptr || (producer->op != "tfl.CAST" && producer->op != "tfl.RESHAPE"))
        return bits;
    const Value source = x.builder->value(producer->arguments.front().value.toValueName());
    return isDiscrete(source.dtype) ? std::min(bits, bitsOf(source)) : bits;
}

/// The floats whose sum is x, followed by as many zeros as it takes to make `count`.
Values piecesOf(Value x, int count) {
    Values pieces{cast(x, DType::Float32)};
    while (std::ssize(pieces) < count) {
        x = binary("SUB", x, cast(pieces.back(), x.dtype));
        pieces.push_back(cast(x, DType::Float32));
    }
    return pieces;
}

/// The positions of the operands whose elements reach the result.
Shape movedOperands(const Operation& op) {
    if (op.name == "CONCATENATION")
        return firstIntegers(std::ssize(op.operands));
    if (op.name == "SELECT_V2")
        return {1, 2};
    if (op.name == "PADV2")
        return {0, 2};
    return op.name == "DYNAMIC_UPDATE_SLICE" ? Shape{0, 1} : Shape{0};
}

std::optional<Value> moveAsFloats(const Operation& op) {
    if (!isDiscrete(op.dtype) || onertTakes(op.name, op.dtype))
        return std::nullopt;
    const Shape moved = movedOperands(op);
    int count = 1;
    for (const int64_t position : moved)
        count = std::max(count, (bitsOf(op.operand(position)) + kBitsInFloat - 1) / kBitsInFloat);

    std::vector<Operation> moves(count, op.on(op.operands, DType::Float32, op.shape));
    for (const int64_t position : moved) {
        const Values pieces = piecesOf(op.operand(position), count);
        for (int i = 0; i < count; ++i)
            moves[i].operands[position] = pieces[i];
    }
    Value sum = cast(emit(moves.front()), op.dtype);
    for (int i = 1; i < count; ++i)
        sum = binary("ADD", sum, cast(emit(moves[i]), op.dtype));
    return sum;
}

} // namespace

std::vector<Adaptation> integerAdaptations() {
    return {{"CONCATENATION DYNAMIC_UPDATE_SLICE GATHER PAD PADV2 REVERSE_V2 SELECT_V2 STRIDED_SLICE TILE "
             "TRANSPOSE",
             moveAsFloats}};
}

} // namespace fxsleuth::builtin::circle
