#include "core/builtin/aten.h"
#include "core/builtin/passes/patterns/patterns.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fxsleuth::builtin {
namespace {

constexpr std::string_view kAdd = "aten.add.Tensor";
constexpr std::string_view kMultiply = "aten.mul.Tensor";

/// Adding +0 is not neutral for reals: it turns -0 into +0. Adding -0 is, and so is subtracting +0.
bool isNeutral(const Site& site, const Value& operand) {
    const std::optional<double> number = uniformValue(operand);
    if (site.node.op == kMultiply || site.node.op == "aten.div.Tensor")
        return number == 1.0;
    return number == 0.0 && (isDiscrete(operand.dtype) || std::signbit(*number) == (site.node.op == kAdd));
}

std::optional<Value> dropNeutralOperand(const Site& site) {
    const bool isCommutative = site.node.op == kAdd || site.node.op == kMultiply;
    for (size_t kept = 0; kept < (isCommutative ? 2 : 1); ++kept) {
        Value x = site.tensor(kept);
        if (isNeutral(site, site.tensor(1 - kept)) && x.dtype == site.dtype() && x.shape == site.shape())
            return x;
    }
    return std::nullopt;
}

std::optional<Value> dropDoubleNegation(const Site& site) {
    const std::optional<Node> first = site.producer(site.input(), site.node.op);
    if (!first || site.operandOf(*first).dtype != site.dtype())
        return std::nullopt;
    return site.operandOf(*first);
}

/// A few multiplications, in whichever order they were written.
struct Product {
    double coefficient = 1;
    Values factors;

    Product(const Site& site, Values pending) {
        constexpr int kMostMultiplications = 4;
        for (int opened = 0; !pending.empty();) {
            const Value value = pending.back();
            pending.pop_back();
            // A square names its operand twice, so what is squared stays a factor.
            const auto node =
                opened < kMostMultiplications ? site.soleProducer(value, kMultiply) : std::nullopt;
            if (node) {
                ++opened;
                pending.insert(pending.end(), {site.operandOf(*node, 0), site.operandOf(*node, 1)});
            } else if (const std::optional<double> number = uniformValue(value)) {
                coefficient *= *number;
            } else {
                factors.push_back(value);
            }
        }
    }

    /// Whether it has this coefficient, to the rounding of float32, and so many other factors besides x.
    bool is(double wanted, const Value& x, int64_t power, int64_t others = 0) const {
        return std::abs(coefficient - wanted) <= 2e-7 * wanted && std::ssize(factors) == power + others &&
               std::ranges::count(factors, x.name, &Value::name) == power;
    }

    const Value& besides(const Value& x) const {
        return *std::ranges::find_if(factors, [&](const Value& factor) { return factor.name != x.name; });
    }
};

/// The other term of a sum, if one term is x, or 1 in its absence.
std::optional<Value> addedTo(const Site& site, const Value& sum, const std::optional<Value>& x) {
    const std::optional<Node> node = site.soleProducer(sum, kAdd);
    for (size_t i = 0; node && i < 2; ++i) {
        const Value term = site.operandOf(*node, i);
        if (x ? term.name == x->name : uniformValue(term) == 1.0)
            return site.operandOf(*node, 1 - i);
    }
    return std::nullopt;
}

/// √(2/π) (x + 0.044715 x³), perhaps with x taken out of the brackets.
bool isGeluArgument(const Site& site, const Value& argument, const Value& x) {
    constexpr double kScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    constexpr double kCubic = 0.044715;
    const Product outer(site, argument);
    const bool isFactored = outer.is(kScale, x, 1, 1);
    if (!isFactored && !outer.is(kScale, x, 0, 1))
        return false;
    const std::optional<Value> cubic =
        addedTo(site, outer.besides(x), isFactored ? std::nullopt : std::optional(x));
    return cubic && Product(site, *cubic).is(kCubic, x, isFactored ? 2 : 3);
}

/// GPT-2 and its heirs spell out 0.5 x (1 + tanh(…)), which LiteRT has as one operator.
std::optional<Value> recogniseGelu(const Site& site) {
    if (site.dtype() != DType::Float32)
        return std::nullopt;
    const Product product(site, {site.input(), site.tensor(1)});
    for (const Value& x : product.factors) {
        const auto term =
            product.is(0.5, x, 1, 1) ? addedTo(site, product.besides(x), std::nullopt) : std::nullopt;
        const auto tanh = term ? site.soleProducer(*term, "aten.tanh.default") : std::nullopt;
        if (tanh && x.shape == site.shape() && isGeluArgument(site, site.operandOf(*tanh), x))
            return site.builder.call("aten.gelu.default", {x, std::string("tanh")}, x.dtype, x.shape);
    }
    return std::nullopt;
}

/// Core ATen writes ReLU6 as a clamp from below and then one from above.
std::optional<Value> joinClamps(const Site& site) {
    const std::optional<Node> relu = site.soleProducer(site.input(), "aten.relu.default");
    if (!relu || site.dtype() != DType::Float32 || uniformValue(site.tensor(1)) != 6.0 ||
        site.input().shape != site.shape())
        return std::nullopt;
    return aten::clamp(site.operandOf(*relu), 0, 6);
}

/// x ReLU6(x + 3) / 6.
std::optional<Value> recogniseHardSwish(const Site& site) {
    if (site.dtype() != DType::Float32 || uniformValue(site.tensor(1)) != 6.0)
        return std::nullopt;
    const Product product(site, site.input());
    for (const Value& x : product.factors) {
        const auto clamp = product.is(1, x, 1, 1)
                               ? site.soleProducer(product.besides(x), "aten.hardtanh.default")
                               : std::nullopt;
        if (!clamp || clamp->argument("min_val").toDouble() != 0 ||
            clamp->argument("max_val").toDouble() != 6)
            continue;
        const std::optional<Value> shift = addedTo(site, site.operandOf(*clamp), x);
        if (shift && uniformValue(*shift) == 3.0 && x.shape == site.shape())
            return aten::unary("hardswish", x);
    }
    return std::nullopt;
}

} // namespace

std::vector<Pattern> arithmeticPatterns() {
    return {
        {kAdd, dropNeutralOperand},
        {"aten.sub.Tensor", dropNeutralOperand},
        {kMultiply, dropNeutralOperand},
        {"aten.div.Tensor", dropNeutralOperand},
        {"aten.neg.default", dropDoubleNegation},
        {"aten.logical_not.default", dropDoubleNegation},
        {kMultiply, recogniseGelu},
        {"aten.minimum.default", joinClamps},
        {"aten.div.Tensor", recogniseHardSwish},
    };
}

} // namespace fxsleuth::builtin
