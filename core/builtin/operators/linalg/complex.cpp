#include "core/builtin/operators/linalg/complex.h"

#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

constexpr const char* kJoin = "aten.complex.default";

Complex fromPairs(const Value& pairs) {
    const Value real = selectAt(pairs, pairs.rank() - 1, 0);
    return {real, selectAt(pairs, pairs.rank() - 1, 1)};
}

/// A tensor or a number.
Complex operandAt(const Call& call, size_t position) {
    const Argument& argument = call.argument(position);
    if (const auto* number = argument.as<std::complex<double>>()) {
        const Value real = call.builder.scalar(number->real(), DType::Float32);
        return {real, call.builder.scalar(number->imag(), DType::Float32)};
    }
    const auto* value = argument.as<ValueRef>();
    if (value != nullptr && isComplex(call.builder.graph().typeOf(value->name).dtype))
        return partsOf(call.tensor(position));
    return {operand(call.builder, argument, DType::Float32), std::nullopt};
}

Complex times(const Complex& x, const Complex& y) {
    if (!y.imaginary)
        return {x.real * y.real, x.imaginary ? std::optional(*x.imaginary * y.real) : std::nullopt};
    if (!x.imaginary)
        return times(y, x);
    const Value reals = x.real * y.real;
    const Value mixed = x.real * *y.imaginary;
    return {reals - *x.imaginary * *y.imaginary, mixed + *x.imaginary * y.real};
}

Values multiply(const Call& call) {
    const Complex x = operandAt(call, 0);
    return fromParts(times(x, operandAt(call, 1)));
}

Values divideByReal(const Call& call) {
    const Complex x = operandAt(call, 0);
    const Complex y = operandAt(call, 1);
    require(!y.imaginary, "a division by complex numbers is not supported");
    return fromParts({x.real / y.real, x.imaginaryOrZeros() / y.real});
}

/// `op` adds or subtracts.
Values combine(std::string_view op, const Call& call) {
    const Complex x = operandAt(call, 0);
    Complex y = operandAt(call, 1);
    if (const Argument& alpha = call["alpha"]; alpha.toDouble() != 1)
        y = times(y, {call.builder.scalar(alpha, DType::Float32), std::nullopt});
    const Value imaginary = x.imaginaryOrZeros();
    return fromParts({binary(op, x.real, y.real), binary(op, imaginary, y.imaginaryOrZeros())});
}

Values conjugate(const Call& call) {
    const Complex z = operandAt(call, 0);
    return fromParts({z.real, -z.imaginaryOrZeros()});
}

Values magnitude(const Call& call) {
    const Complex z = operandAt(call, 0);
    Node node = call.node;
    node.op = "aten.hypot.default";
    node.arguments = bindArguments(node.op, {z.real, z.imaginaryOrZeros()});
    return findDecomposition(node.op)->rule({call.builder, node, call.usedValues});
}

Values phase(const Call& call) {
    const Complex z = operandAt(call, 0);
    return binary("atan2.default", z.imaginaryOrZeros(), z.real);
}

Value fromPolar(const Value& radius, const Value& angle) {
    return fromParts({radius * unary("cos", angle), radius * unary("sin", angle)});
}

Values exponential(const Call& call) {
    const Complex z = operandAt(call, 0);
    return fromPolar(unary("exp", z.real), z.imaginaryOrZeros());
}

Values convert(const Call& call) {
    const Complex z = operandAt(call, 0);
    if (isComplex(call.dtype()))
        return fromParts(z);
    if (call.dtype() == DType::Bool)
        return either(z.real, z.imaginaryOrZeros());
    return cast(z.real, call.dtype());
}

Value bitCast(const Value& x, DType dtype, const Sizes& shape) {
    return x.builder->add("tfl.BITCAST", {{"", x, NamedArgument::Passing::Positional}}, dtype, shape);
}

Values lowerJoin(const Call& call) {
    const Sizes shape = call.shape();
    const Size count = product(shape);
    const Value real = tfl::reshape(call.input(), {count, 1});
    const Value pairs = tfl::op("CONCATENATION", real, {tfl::reshape(call.tensor(1), {count, 1})}, real.dtype,
                                {count, 2}, {{"axis", 1}});
    return tfl::reshape(bitCast(pairs, call.dtype(), {count}), shape);
}

} // namespace

Value Complex::imaginaryOrZeros() const {
    return imaginary ? *imaginary : full(*real.builder, real.shape, 0, real.dtype);
}

Complex partsOf(const Value& x) {
    if (!isComplex(x.dtype))
        return {x, std::nullopt};
    require(x.dtype == DType::Complex64, "LiteRT has no arithmetic for the parts of {}", nameOf(x.dtype));
    Builder& builder = *x.builder;
    if (const Node* producer = builder.producerOf(x.name); producer != nullptr && producer->op == kJoin) {
        return {builder.value(producer->argument("real").toValueName()),
                builder.value(producer->argument("imag").toValueName())};
    }
    return fromPairs(
        builder.call("aten.view_as_real.default", {x}, DType::Float32, joinShapes({x.shape, {2}})));
}

Value fromParts(const Complex& z) {
    require(z.real.dtype == DType::Float32, "only complex numbers with float32 parts are supported");
    const Value imaginary = z.imaginaryOrZeros();
    const Sizes shape = broadcastShapes(z.real.shape, imaginary.shape);
    return z.real.builder->call(kJoin, {expand(z.real, shape), expand(imaginary, shape)}, DType::Complex64,
                                shape);
}

Value asPairs(const Complex& z) {
    return stack({z.real, z.imaginaryOrZeros()}, z.real.rank());
}

Rule findComplexRule(const Call& call) {
    using C = const Call&;
    static const std::unordered_map<std::string_view, Rule> kRules{
        {"aten.abs.default", magnitude},
        {"aten.angle.default", phase},
        {"aten.real.default", [](C c) -> Values { return operandAt(c, 0).real; }},
        {"aten.imag.default", [](C c) -> Values { return operandAt(c, 0).imaginaryOrZeros(); }},
        {"aten.conj.default", conjugate},
        {"aten._conj.default", conjugate},
        {"aten.conj_physical.default", conjugate},
        {"aten._conj_physical.default", conjugate},
        {"aten.resolve_conj.default", convert},
        {"aten._to_copy.default", convert},
        {"aten.to.dtype", convert},
        {"aten.exp.default", exponential},
        {"aten.add.Tensor", [](C c) { return combine("add.Tensor", c); }},
        {"aten.sub.Tensor", [](C c) { return combine("sub.Tensor", c); }},
        {"aten.mul.Tensor", multiply},
        {"aten.div.Tensor", divideByReal},
    };
    const auto found = kRules.find(call.node.op);
    if (found == kRules.end())
        return nullptr;
    const auto holdsComplex = [&](const std::string& name) {
        return !name.empty() && isComplex(call.builder.graph().typeOf(name).dtype);
    };
    const bool applies = std::ranges::any_of(call.node.operands(), holdsComplex) ||
                         std::ranges::any_of(call.node.results, holdsComplex);
    return applies ? found->second : nullptr;
}

std::vector<Decomposition> complexDecompositions() {
    using C = const Call&;
    return {
        {"complex", [](C c) -> Values { return fromParts({c.input(), c.tensor(1)}); }},
        {"polar", [](C c) -> Values { return fromPolar(c.input(), c.tensor(1)); }},
        {"view_as_complex", [](C c) -> Values { return fromParts(fromPairs(c.input())); }},
        {"view_as_real", [](C c) -> Values { return asPairs(partsOf(c.input())); }},
    };
}

std::vector<Lowering> complexLowerings() {
    return {
        {"complex", lowerJoin},
        {"view_as_real", [](const Call& c) -> Values { return bitCast(c.input(), c.dtype(), c.shape()); }},
    };
}

} // namespace fxsleuth::builtin
