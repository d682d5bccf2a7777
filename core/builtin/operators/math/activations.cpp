#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;
using namespace math;

/// Beyond this, softplus(x) rounds to x, and its tanh to 1.
constexpr double kSoftplusIsLinear = 17;

/// scale * (x if x > 0, else alpha * expm1(x * inputScale)).
Value exponentialUnit(const Value& x, double alpha, double scale, double inputScale) {
    if (alpha == 1 && inputScale == 1)
        return scaled(unary("elu", x), scale);
    const Value exponent = scaled(minimum(x, 0), inputScale);
    return scaled(unary("relu", x), scale) +
           (inputScale > 0 ? unary("elu", exponent) : expm1(exponent)) * (alpha * scale);
}

Values elu(const Call& call) {
    return exponentialUnit(call.input(), call["alpha"].toDouble(), call["scale"].toDouble(),
                           call["input_scale"].toDouble());
}

Values selu(const Call& call) {
    return exponentialUnit(call.input(), 1.6732632423543772, 1.0507009873554805, 1);
}

Values celu(const Call& call) {
    const double alpha = call["alpha"].toDouble();
    return exponentialUnit(call.input(), alpha, 1, 1 / alpha);
}

Values softplusUnit(const Call& call) {
    const double beta = call["beta"].toDouble();
    const double threshold = call["threshold"].toDouble();
    const Value x = scaled(call.input(), beta);
    const Value smooth = scaled(softplus(x), 1 / beta);
    if (threshold >= kSoftplusIsLinear && beta == 1)
        return smooth;
    return where(compare("gt", x, threshold), call.input(), smooth);
}

/// tanh(softplus(x)) is a rational function of exp(x).
Values mish(const Call& call) {
    const Value x = call.input();
    const Value growth = unary("exp", minimum(x, kSoftplusIsLinear));
    const Value numerator = growth * (growth + 2);
    return x * (numerator / (numerator + 2));
}

Values parametricRelu(const Call& call) {
    const Value x = call.input();
    const Value weight = call.tensor("weight");
    const Sizes shape = x.rank() < 2 || weight.count() == 1 ? Sizes(Shape(std::min<int64_t>(x.rank(), 1), 1))
                                                            : vectorShape(x.rank() - 1, 0, weight.count());
    return binary("_prelu_kernel.default", x, reshape(weight, shape));
}

Values randomRelu(const Call& call) {
    require(!call["training"].toBool(), "it is random; export the model in eval mode");
    const Value x = call.input();
    const double slope = (call["lower"].toDouble() + call["upper"].toDouble()) / 2;
    Values results = call.builder.call("aten.leaky_relu.default", {x, slope}, x.dtype, x.shape);
    if (call.node.results.size() > 1)
        results.push_back(call.tensor("noise"));
    return results;
}

Values gatedLinearUnit(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    const Size half = call.shape().at(axis);
    return slice(x, axis, 0, half) * unary("sigmoid", slice(x, axis, half, half));
}

Values hardShrink(const Call& call) {
    const Value x = call.input();
    return where(compare("le", unary("abs", x), call["lambd"]), call.builder.scalar(0, x.dtype), x);
}

Values softShrink(const Call& call) {
    const double lambda = call["lambd"].toDouble();
    return call.input() - clamp(call.input(), -lambda, lambda);
}

Values threshold(const Call& call) {
    return where(compare("le", call.input(), call["threshold"]), promoted(call, 2), call.input());
}

} // namespace

std::vector<Decomposition> activationDecompositions() {
    using C = const Call&;
    return {
        {"relu6", [](C c) -> Values { return clamp(c.input(), 0, 6); }},
        {"hardsigmoid", [](C c) -> Values { return clamp(c.input() + 3, 0, 6) / 6; }},
        {"silu", [](C c) -> Values { return c.input() * unary("sigmoid", c.input()); }},
        {"special_expit", [](C c) -> Values { return unary("sigmoid", promoted(c)); }},
        {"log_sigmoid log_sigmoid_forward", [](C c) -> Values { return logSigmoid(c.input()); }},
        {"elu", elu},
        {"selu", selu},
        {"celu", celu},
        {"softplus", softplusUnit},
        {"mish", mish},
        {"prelu", parametricRelu},
        {"rrelu rrelu_with_noise rrelu_with_noise_functional", randomRelu},
        {"glu", gatedLinearUnit},
        {"hardshrink", hardShrink},
        {"softshrink", softShrink},
        {"threshold", threshold},
    };
}

} // namespace fxsleuth::builtin
