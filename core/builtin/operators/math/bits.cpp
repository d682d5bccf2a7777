#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

Value bitwiseAnd(const Value& x, const Argument& y) {
    return binary(x.dtype == DType::Bool ? "logical_and.default" : "bitwise_and.Tensor", x, y);
}

// LiteRT has no OR, and its XOR lacks int64. Both follow from AND.
Value bitwiseOr(const Value& x, const Value& y) {
    return x.dtype == DType::Bool ? either(x, y) : x - bitwiseAnd(x, y) + y;
}

Value bitwiseXor(const Value& x, const Value& y) {
    if (x.dtype == DType::Bool)
        return compare("ne", x, y);
    const Value shared = bitwiseAnd(x, y);
    return (x - shared) + (y - shared);
}

Value bitwiseNot(const Value& x) {
    return x.dtype == DType::Bool ? negation(x) : x.builder->scalar(-1, x.dtype) - x;
}

/// 2 to the power of each distance below `limit`, and `otherwise` for those beyond it or negative.
Value shiftFactor(const Value& distance, int64_t limit, int64_t otherwise) {
    Shape factors;
    for (int64_t bit = 0; bit < limit; ++bit)
        factors.push_back(static_cast<int64_t>(uint64_t{1} << bit));
    factors.push_back(otherwise);
    const Value wide = cast(distance, DType::Int64);
    const Value index = where(compare("ge", wide, 0), minimum(wide, limit), limit);
    return take(cast(distance.builder->integers(factors), distance.dtype), 0, index);
}

int64_t bitsOf(DType dtype) {
    return static_cast<int64_t>(8 * sizeOf(dtype));
}

Values shiftLeft(const Call& call) {
    return promoted(call, 0) * shiftFactor(promoted(call, 1), bitsOf(call.dtype()), 0);
}

Values shiftRight(const Call& call) {
    const Value x = promoted(call, 0);
    const bool isSigned = infoOf(x.dtype).kind == NumberKind::Signed;
    const Value divisor = shiftFactor(promoted(call, 1), bitsOf(x.dtype) - (isSigned ? 1 : 0), 0);
    // A shift by more leaves only copies of the sign.
    return where(divisor, floorDivide(x, maximum(divisor, 1)), -cast(compare("lt", x, 0), x.dtype));
}

constexpr int64_t kMagnitudeMask = 0x7fff'ffff;
constexpr int64_t kInfinityBits = 0x7f80'0000;
constexpr int64_t kExponentUnit = 0x80'0000;

/// The bits of a float32, which count its magnitudes in order. XNNPACK would take the smallest for zero.
Values nextAfter(const Call& call) {
    const Value x = singlePrecision(call, 0);
    const Value target = promoted(call, 1);
    const Value bits = reinterpret(x, DType::Int32);
    const Value movesInwards = compare("eq", compare("gt", x, target), compare("gt", x, 0));
    const Value targetBits = reinterpret(target, DType::Int32);
    const Value smallest = targetBits - bitwiseAnd(targetBits, kMagnitudeMask) + 1;
    const Value moved = where(compare("eq", x, 0), smallest, where(movesInwards, bits - 1, bits + 1));
    return where(either(compare("eq", x, target), isNan(target)), target,
                 where(isNan(x), x, reinterpret(moved, x.dtype)));
}

Values splitExponent(const Call& call) {
    const Value x = cast(call.input(), DType::Float32);
    require(call.dtype() != DType::Float64, "LiteRT cannot compute it in float64");
    const Value bits = reinterpret(x, DType::Int32);
    const Value magnitude = bitwiseAnd(bits, kMagnitudeMask);
    // The bits of a subnormal number are an integer that is 2^149 times as large.
    const Value isSubnormal = compare("lt", magnitude, kExponentUnit);
    const Value normal = where(isSubnormal, reinterpret(cast(magnitude, x.dtype), DType::Int32), magnitude);
    const Value exponent = floorDivide(normal, kExponentUnit) - 126;
    const Value mantissa = reinterpret(bits - magnitude + normal - exponent * kExponentUnit, x.dtype);
    const Value isOrdinary = both(magnitude, compare("lt", magnitude, kInfinityBits));
    return {cast(where(isOrdinary, mantissa, x), call.dtype()),
            where(isOrdinary, where(isSubnormal, exponent - 149, exponent), 0)};
}

} // namespace

Value aten::reinterpret(const Value& x, DType dtype) {
    if (x.dtype == dtype)
        return x;
    Sizes shape = x.shape;
    if (sizeOf(dtype) != sizeOf(x.dtype))
        shape = withSize(shape, x.rank() - 1, x.size(-1) * sizeOf(x.dtype) / sizeOf(dtype));
    return x.builder->call("aten.view_copy.dtype", {x, dtype}, dtype, shape);
}

Value aten::signBit(const Value& x) {
    if (x.dtype == DType::Bool)
        return full(*x.builder, x.shape, false, DType::Bool);
    return compare("lt", isDiscrete(x.dtype) ? x : reinterpret(cast(x, DType::Float32), DType::Int32), 0);
}

std::vector<Decomposition> bitDecompositions() {
    using C = const Call&;
    return {
        {"bitwise_and.Tensor bitwise_and.Scalar bitwise_and.Scalar_Tensor __and__.Tensor __and__.Scalar "
         "prims::bitwise_and",
         [](C c) -> Values { return bitwiseAnd(promoted(c, 0), c.argument(1)); }},
        {"bitwise_or.Tensor bitwise_or.Scalar bitwise_or.Scalar_Tensor __or__.Tensor __or__.Scalar "
         "prims::bitwise_or",
         [](C c) -> Values { return bitwiseOr(promoted(c, 0), promoted(c, 1)); }},
        {"bitwise_xor.Tensor bitwise_xor.Scalar bitwise_xor.Scalar_Tensor __xor__.Tensor __xor__.Scalar "
         "prims::bitwise_xor",
         [](C c) -> Values { return bitwiseXor(promoted(c, 0), promoted(c, 1)); }},
        {"bitwise_not prims::bitwise_not", [](C c) -> Values { return bitwiseNot(c.input()); }},
        {"bitwise_left_shift.Tensor bitwise_left_shift.Tensor_Scalar bitwise_left_shift.Scalar_Tensor "
         "__lshift__.Tensor __lshift__.Scalar",
         shiftLeft},
        {"bitwise_right_shift.Tensor bitwise_right_shift.Tensor_Scalar bitwise_right_shift.Scalar_Tensor "
         "__rshift__.Tensor __rshift__.Scalar",
         shiftRight},
        {"signbit prims::signbit", [](C c) -> Values { return signBit(c.input()); }},
        {"view.dtype view_copy.dtype", [](C c) -> Values { return reinterpret(c.input(), c.dtype()); }},
        {"nextafter prims::nextafter", nextAfter},
        {"frexp.Tensor prims::frexp", splitExponent},
    };
}

} // namespace fxsleuth::builtin
