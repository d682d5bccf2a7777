#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/primitives.h"
#include "core/builtin/operators/network/tables.h"

#include <limits>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// They keep the axes that they are taken over.
struct Statistics {
    Value mean;
    Value centred;
    Value variance;
    Value inverseDeviation;

    Statistics(const Value& x, const Shape& axes, const Argument& epsilon)
        : mean(reduce("mean.dim", x, axes, true)), centred(x - mean),
          variance(reduce("mean.dim", centred * centred, axes, true)),
          inverseDeviation(unary("rsqrt", variance + epsilon)) {}
};

Shape axesFrom(int64_t first, const Value& x) {
    return subShape(firstIntegers(x.rank()), first, x.rank());
}

/// The "native" form of a norm returns its statistics too.
Values withStatistics(const Call& call, const Value& result, const Statistics& statistics) {
    if (call.node.results.size() == 1)
        return result;
    return {result, reshape(statistics.mean, call.shape(1)),
            reshape(statistics.inverseDeviation, call.shape(2))};
}

/// `perChannel` is the shape in which the weight and the bias broadcast. Folding the weight into the
/// deviation, which is as small, saves a pass over the tensor.
Value scaleChannels(const Call& call, const Statistics& statistics, const Sizes& perChannel) {
    Value scale = statistics.inverseDeviation;
    if (call.has("weight"))
        scale = scale * reshape(call.tensor("weight"), perChannel);
    const Value scaled = statistics.centred * scale;
    return call.has("bias") ? scaled + reshape(call.tensor("bias"), perChannel) : scaled;
}

Sizes channelShape(const Value& x) {
    return vectorShape(x.rank(), 1, x.size(1));
}

Value emptyResult(const Call& call, size_t result) {
    return call.builder.constant(Tensor(call.dtype(result), Shape{0}, Buffer()));
}

/// Only the functional forms return new running statistics; functionalisation has dealt with any other write.
Values normaliseOverBatch(const Call& call) {
    const Value x = call.input();
    Shape axes = firstIntegers(x.rank());
    std::erase(axes, 1);
    const Statistics statistics(x, axes, call["eps"]);
    Values results = withStatistics(call, scaleChannels(call, statistics, channelShape(x)), statistics);
    if (call.node.op.find("_functional") == std::string::npos)
        return results;
    if (call.node.results.size() == 6)
        results.push_back(emptyResult(call, 3));
    const double momentum = call["momentum"].toDouble();
    const auto updated = [&](std::string_view name, const Value& value) {
        return call.tensor(name) * (1 - momentum) + reshape(value, {x.size(1)}) * momentum;
    };
    const Size count = product(withSize(x.shape, 1, 1));
    results.push_back(updated("running_mean", statistics.mean));
    results.push_back(updated("running_var", statistics.variance * call.builder.number(count) /
                                                 call.builder.number(count - 1)));
    return results;
}

Values applyRunningStatistics(const Call& call) {
    const Value x = call.input();
    const Value deviation = unary("sqrt", call.tensor("running_var") + call["eps"]);
    const Value scale =
        (call.has("weight") ? call.tensor("weight") : call.builder.scalar(1, x.dtype)) / deviation;
    const Value offset = call.tensor("running_mean") * scale;
    const Value shift = call.has("bias") ? call.tensor("bias") - offset : -offset;
    Values results = x * alongChannels(scale, x) + alongChannels(shift, x);
    // The statistics that it saves for training are empty.
    for (size_t i = 1; i < call.node.results.size() && call.shape(i) == Sizes{0}; ++i)
        results.push_back(emptyResult(call, i));
    if (results.size() == 3 && call.node.results.size() == 5)
        results.insert(results.end(), {call.tensor("running_mean"), call.tensor("running_var")});
    return results;
}

Values batchNorm(const Call& call) {
    return call["training"].toBool() ? normaliseOverBatch(call) : applyRunningStatistics(call);
}

Shape normalisedAxes(const Call& call) {
    return axesFrom(call.input().rank() - std::ssize(call["normalized_shape"].toList()), call.input());
}

Value scaleElements(const Statistics& statistics, const Argument& weight, const Argument& bias) {
    Value x = statistics.centred * statistics.inverseDeviation;
    if (!weight.isNone())
        x = x * weight;
    return bias.isNone() ? x : x + bias;
}

Values normaliseLayer(const Call& call) {
    const Statistics statistics(call.input(), normalisedAxes(call), call["eps"]);
    return withStatistics(call, scaleElements(statistics, call["weight"], call["bias"]), statistics);
}

Values rmsNorm(const Call& call) {
    const Value x = call.input();
    const double epsilon = call.has("eps") ? call["eps"].toDouble() : std::numeric_limits<float>::epsilon();
    const Value inverse = unary("rsqrt", reduce("mean.dim", x * x, normalisedAxes(call), true) + epsilon);
    Values results = call.has("weight") ? x * inverse * call["weight"] : x * inverse;
    if (call.node.results.size() == 2)
        results.push_back(inverse);
    return results;
}

/// The channels of a group keep an axis of their own, so that this works with channels last too.
Values normaliseGroups(const Call& call, const Size& groups) {
    const Value x = call.input();
    if (groups == x.size(1)) {
        const Statistics statistics(x, axesFrom(2, x), call["eps"]);
        return withStatistics(call, scaleChannels(call, statistics, channelShape(x)), statistics);
    }
    const Size members = x.size(1) / groups;
    const Statistics statistics(
        reshape(x, {x.size(0), groups, members, product(subShape(x.shape, 2, x.rank()))}), {2, 3},
        call["eps"]);
    return withStatistics(call, reshape(scaleChannels(call, statistics, {1, groups, members, 1}), x.shape),
                          statistics);
}

Values instanceNorm(const Call& call) {
    return call["use_input_stats"].toBool() ? normaliseGroups(call, call.input().size(1))
                                            : applyRunningStatistics(call);
}

/// To torch, the dimension -1 means that no axis is spared.
Values weightNorm(const Call& call) {
    const Value direction = call.input();
    Shape axes = firstIntegers(direction.rank());
    if (call.integer("dim") != -1)
        std::erase(axes, direction.axis(call.integer("dim")));
    const Value norm = vectorNorm(direction, 2, axes, true);
    Values results = direction * (call.tensor("g") / norm);
    if (call.node.results.size() == 2)
        results.push_back(reshape(norm, call.shape(1)));
    return results;
}

/// The operands of a norm's backward pass, in shapes that broadcast against each other.
struct Backward {
    Value gradient;
    Value x;
    Shape normalisedAxes;
    /// Those along which the weight and the bias are shared.
    Shape sharedAxes;
};

/// Those of the input, the weight and the bias. One that is not wanted has any shape.
Values normGradients(const Call& call, const Backward& norm) {
    const auto without = [&](std::string_view name, const Shape& axes) {
        return reshape(call.tensor(name), reducedShape(norm.x.shape, axes, true));
    };
    const auto mean = [&](const Value& x) { return reduce("mean.dim", x, norm.normalisedAxes, true); };
    const Value inverseDeviation = without("rstd", norm.normalisedAxes);
    const Value normalised = (norm.x - without("mean", norm.normalisedAxes)) * inverseDeviation;
    const Value weighted =
        call.has("weight") ? norm.gradient * without("weight", norm.sharedAxes) : norm.gradient;
    const Value explained = normalised * mean(weighted * normalised);
    Values results{(weighted - mean(weighted) - explained) * inverseDeviation,
                   sum(norm.gradient * normalised, norm.sharedAxes, false),
                   sum(norm.gradient, norm.sharedAxes, false)};
    for (size_t i = 0; i < results.size(); ++i) {
        if (call.isUsed(i))
            results[i] = reshape(results[i], call.shape(i));
    }
    return results;
}

Values layerNormGradients(const Call& call) {
    const Shape axes = normalisedAxes(call);
    return normGradients(call, {call.input(), call.tensor("input"), axes,
                                firstIntegers(call.input().rank() - std::ssize(axes))});
}

Values groupNormGradients(const Call& call) {
    const Sizes shape{call.size("N"), call.size("group"), call.size("C") / call.size("group"),
                      call.size("HxW")};
    return normGradients(
        call, {reshape(call.input(), shape), reshape(call.tensor("input"), shape), {2, 3}, {0, 3}});
}

} // namespace

Value aten::alongChannels(const Value& vector, const Value& x) {
    return reshape(vector, channelShape(x));
}

Value aten::layerNorm(const Value& x, const Value& weight, const Value& bias, const Argument& epsilon) {
    return scaleElements(Statistics(x, axesFrom(x.rank() - weight.rank(), x), epsilon), weight, bias);
}

std::vector<Decomposition> normDecompositions() {
    using C = const Call&;
    return {
        {"batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit.no_stats "
         "_native_batch_norm_legit_functional",
         batchNorm},
        {"_native_batch_norm_legit_no_training _batch_norm_no_update", applyRunningStatistics},
        {"_batch_norm_with_update_functional", normaliseOverBatch},
        {"layer_norm native_layer_norm", normaliseLayer},
        {"rms_norm _fused_rms_norm", rmsNorm},
        {"group_norm", [](C c) { return normaliseGroups(c, c.size("num_groups")); }},
        {"native_group_norm", [](C c) { return normaliseGroups(c, c.size("group")); }},
        {"instance_norm", instanceNorm},
        {"_weight_norm _weight_norm_interface", weightNorm},
        {"native_layer_norm_backward", layerNormGradients},
        {"native_group_norm_backward", groupNormGradients},
    };
}

} // namespace fxsleuth::builtin
