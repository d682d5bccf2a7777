#include "core/builtin/operators/network/losses.h"

#include "core/builtin/operators/math/operands.h"
#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/tables.h"

#include <cmath>
#include <numbers>

// The losses that compare tensors element by element, or row by row.
namespace fxsleuth::builtin {
namespace {

using namespace aten;
using math::promoted;

Value weighted(const Call& call, const Value& losses) {
    return call.has("weight") ? losses * call["weight"] : losses;
}

Value absoluteError(const Call& call) {
    return unary("abs", promoted(call, 0) - call["target"]);
}

Value squaredError(const Call& call) {
    const Value error = promoted(call, 0) - call["target"];
    return error * error;
}

Value huber(const Call& call, double threshold) {
    const Value error = absoluteError(call);
    const Value near = error * error * 0.5;
    const Value far = (error - threshold / 2) * threshold;
    return where(compare("lt", error, threshold), near, far);
}

Value smoothAbsoluteError(const Call& call) {
    const double beta = call["beta"].toDouble();
    return beta == 0 ? absoluteError(call) : huber(call, beta) / beta;
}

Value binaryCrossEntropy(const Call& call) {
    constexpr double kLeastLogarithm = -100;
    const Value target = promoted(call, 1);
    const Value ifFalse = (target - 1) * maximum(log1p(-call.input()), kLeastLogarithm);
    return weighted(call, ifFalse - target * maximum(unary("log", call.input()), kLeastLogarithm));
}

Value binaryCrossEntropyOfLogits(const Call& call) {
    const Value x = promoted(call, 0);
    const Value target = promoted(call, 1);
    Value logProbability = logSigmoid(x);
    if (call.has("pos_weight"))
        logProbability = logProbability * (target * (call.tensor("pos_weight") - 1) + 1);
    return weighted(call, (1 - target) * x - logProbability);
}

Value softMargin(const Call& call) {
    return log1p(unary("exp", -(call.input() * call["target"])));
}

Value divergence(const Call& call) {
    const Value target = promoted(call, 1);
    if (call["log_target"].toBool()) {
        const Value probability = unary("exp", target);
        return probability * (target - call.input());
    }
    const Value own = xlogy(target, target);
    return own - target * call.input();
}

Value poisson(const Call& call) {
    const Value x = promoted(call, 0);
    const Value target = promoted(call, 1);
    const bool isLogarithm = call["log_input"].toBool();
    const Value rate = isLogarithm ? unary("exp", x) : x;
    Value losses = rate - target * (isLogarithm ? x : unary("log", x + call["eps"]));
    if (!call["full"].toBool())
        return losses;
    const Value stirling =
        (target + 0.5) * unary("log", target) - target + std::log(2 * std::numbers::pi) / 2;
    return losses + where(compare("gt", target, 1), stirling, 0);
}

Value marginRanking(const Call& call) {
    // Integers wrap around before the margin makes them real.
    const Value target = call.tensor("target");
    const bool isWhole = isDiscrete(call.input().dtype) && call.tensor(1).dtype == call.input().dtype;
    const Value gap = isWhole ? call.tensor(1) - call.input() : promoted(call, 1) - call.input();
    require(!isWhole || target.dtype == gap.dtype, "its integer scores and its target differ in type");
    return maximum(cast(gap * target, call.dtype()) + call["margin"], 0);
}

Value hingeEmbedding(const Call& call) {
    const Value x = promoted(call, 0);
    const Value target = promoted(call, 1);
    const Value ifApart = where(compare("ne", target, 1), maximum(call["margin"].toDouble() - x, 0), 0);
    return ifApart + where(compare("ne", target, -1), x, 0);
}

Value cosineEmbedding(const Call& call) {
    constexpr double kEpsilon = 1e-12;
    const Value x = promoted(call, 0);
    const Value y = promoted(call, 1);
    const Value target = promoted(call, 2);
    const auto dot = [&](const Value& first, const Value& second) {
        return sum(first * second, {target.rank()}, false);
    };
    const Value cosine = dot(x, y) / unary("sqrt", (dot(x, x) + kEpsilon) * (dot(y, y) + kEpsilon));
    const Value ifAlike = where(compare("eq", target, 1), 1 - cosine, 0);
    return ifAlike + where(compare("eq", target, -1), maximum(cosine - call["margin"], 0), 0);
}

Value tripletMargin(const Call& call) {
    const auto distance = [&](size_t from, size_t to) {
        const Value difference = promoted(call, from) - call.tensor(to) + call["eps"];
        return vectorNorm(difference, call["p"].toDouble(), {difference.axis(-1)}, false);
    };
    Value toNegative = distance(0, 2);
    if (call["swap"].toBool())
        toNegative = minimum(toNegative, distance(1, 2));
    return maximum(distance(0, 1) + call["margin"] - toNegative, 0);
}

template <Value (*Losses)(const Call&)>
Values reduced(const Call& call) {
    return reduceLosses(call, Losses(call));
}

} // namespace

Reduction reductionOf(const Call& call) {
    if (!call.has("reduction"))
        return Reduction::None;
    if (const auto* name = call["reduction"].as<std::string>())
        return *name == "none" ? Reduction::None : *name == "sum" ? Reduction::Sum : Reduction::Mean;
    const int64_t number = call.integer("reduction");
    require(number >= 0 && number <= 2, "its reduction is unknown");
    return static_cast<Reduction>(number);
}

Value sumOfAll(const Value& x) {
    return sum(x, firstIntegers(x.rank()), false);
}

Value reduceLosses(const Call& call, const Value& losses) {
    const Reduction reduction = reductionOf(call);
    if (reduction == Reduction::None)
        return reshape(losses, call.shape());
    const Value total = sumOfAll(losses);
    return reduction == Reduction::Sum ? total : total / call.builder.number(losses.count());
}

std::vector<Decomposition> lossDecompositions() {
    return {
        {"l1_loss", reduced<absoluteError>},
        {"mse_loss", reduced<squaredError>},
        {"smooth_l1_loss", reduced<smoothAbsoluteError>},
        {"huber_loss",
         [](const Call& c) -> Values { return reduceLosses(c, huber(c, c["delta"].toDouble())); }},
        {"binary_cross_entropy", reduced<binaryCrossEntropy>},
        {"binary_cross_entropy_with_logits", reduced<binaryCrossEntropyOfLogits>},
        {"soft_margin_loss", reduced<softMargin>},
        {"kl_div", reduced<divergence>},
        {"poisson_nll_loss", reduced<poisson>},
        {"margin_ranking_loss", reduced<marginRanking>},
        {"hinge_embedding_loss", reduced<hingeEmbedding>},
        {"cosine_embedding_loss", reduced<cosineEmbedding>},
        {"triplet_margin_loss", reduced<tripletMargin>},
    };
}

} // namespace fxsleuth::builtin
