#include "core/builtin/aten.h"
#include "core/builtin/operators/network/tables.h"

#include <cmath>
#include <limits>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values linearLayer(const Call& call) {
    const Value weight = call.tensor("weight");
    return reshape(
        linear(call.input(), reshape(weight, padToRank(weight.shape, 2)), call.optionalTensor("bias")),
        call.shape());
}

Values product(const Call& call) {
    const Value x = call.input();
    const Value y = call.tensor(1);
    return reshape(matmul(reshape(x, padToRank(x.shape, 2)), y.rank() == 1 ? reshape(y, {y.size(0), 1}) : y),
                   call.shape());
}

Values addProduct(const Call& call) {
    const double alpha = call["alpha"].toDouble();
    const double beta = call["beta"].toDouble();
    const Value y = call.tensor(2);
    if (alpha == 1 && beta == 1 && y.rank() == 2)
        return linear(call.tensor(1), transpose(y, 0, 1), call.input());
    const Value scaled = matmul(call.tensor(1), y) * alpha;
    return beta == 0 ? scaled : scaled + call.input() * beta;
}

/// A vector with one value for each channel, shaped to broadcast against x.
Value alongChannels(const Value& vector, const Value& x) {
    return reshape(vector, withSize(Shape(x.rank(), 1), 1, vector.count()));
}

struct Normalised {
    Value x;
    Value mean;
    Value inverseDeviation;
};

Normalised normalise(const Value& x, const Shape& axes, const Argument& epsilon) {
    const Value mean = reduce("mean.dim", x, axes, true);
    const Value centred = x - mean;
    const Value inverse = unary("rsqrt", reduce("mean.dim", centred * centred, axes, true) + epsilon);
    return {centred * inverse, mean, inverse};
}

/// The "native" form of a norm returns its statistics too.
Values withStatistics(const Call& call, const Normalised& result) {
    if (call.node.results.size() == 1)
        return result.x;
    return {result.x, reshape(result.mean, call.shape(1)), reshape(result.inverseDeviation, call.shape(2))};
}

Value scaleChannels(Value x, const Call& call) {
    if (call.has("weight"))
        x = x * alongChannels(call.tensor("weight"), x);
    return call.has("bias") ? x + alongChannels(call.tensor("bias"), x) : x;
}

/// Functionalisation has refused any call that would also update running statistics.
Values normaliseOverBatch(const Call& call) {
    Shape axes = firstIntegers(call.input().rank());
    std::erase(axes, 1);
    const auto [x, mean, inverseDeviation] = normalise(call.input(), axes, call["eps"]);
    return withStatistics(call, {scaleChannels(x, call), mean, inverseDeviation});
}

Values batchNorm(const Call& call) {
    if (!call.has("running_mean"))
        return normaliseOverBatch(call);
    const Value x = call.input();
    const Value deviation = unary("sqrt", call.tensor("running_var") + call["eps"]);
    const Value scale =
        (call.has("weight") ? call.tensor("weight") : call.builder.scalar(1, x.dtype)) / deviation;
    const Value offset = call.tensor("running_mean") * scale;
    const Value shift = call.has("bias") ? call.tensor("bias") - offset : unary("neg", offset);
    Values results = x * alongChannels(scale, x) + alongChannels(shift, x);
    // The statistics that it saves for training are empty.
    for (size_t i = 1; i < call.node.results.size() && call.shape(i) == Shape{0}; ++i)
        results.push_back(call.builder.constant(Tensor(call.dtype(i), Shape{0}, Buffer())));
    return results;
}

Shape normalisedAxes(const Call& call) {
    const int64_t rank = call.input().rank();
    return subShape(firstIntegers(rank), rank - std::ssize(call["normalized_shape"].toList()), rank);
}

Values layerNorm(const Call& call) {
    auto [x, mean, inverseDeviation] = normalise(call.input(), normalisedAxes(call), call["eps"]);
    if (call.has("weight"))
        x = x * call["weight"];
    if (call.has("bias"))
        x = x + call["bias"];
    return withStatistics(call, {x, mean, inverseDeviation});
}

Values rmsNorm(const Call& call) {
    const Value x = call.input();
    const double epsilon = call.has("eps") ? call["eps"].toDouble() : std::numeric_limits<float>::epsilon();
    const Value result = x * unary("rsqrt", reduce("mean.dim", x * x, normalisedAxes(call), true) + epsilon);
    return call.has("weight") ? result * call["weight"] : result;
}

Values normaliseGroups(const Call& call, int64_t groups) {
    const Value x = call.input();
    const Normalised grouped =
        normalise(reshape(x, {x.size(0), groups, x.count() / (x.size(0) * groups)}), {2}, call["eps"]);
    return withStatistics(
        call, {scaleChannels(reshape(grouped.x, x.shape), call), grouped.mean, grouped.inverseDeviation});
}

Values instanceNorm(const Call& call) {
    return call["use_input_stats"].toBool() ? normaliseGroups(call, call.input().size(1)) : batchNorm(call);
}

/// Repeats each head of keys or values for the query heads of its group.
Value repeatHeads(const Value& x, int64_t heads) {
    const Shape grouped{elementCount(subShape(x.shape, 0, x.rank() - 2)), 1, x.size(-2), x.size(-1)};
    if (heads == x.size(-3))
        return x;
    return reshape(expand(reshape(x, grouped), withSize(grouped, 1, heads / x.size(-3))),
                   withSize(x.shape, x.axis(-3), heads));
}

Values attention(const Call& call) {
    require(call["dropout_p"].toDouble() == 0, "it is random; export the model in eval mode");
    Builder& builder = call.builder;
    const Value query = call.input();
    Value key = call.tensor("key");
    Value value = call.tensor("value");
    if (call["enable_gqa"].toBool()) {
        key = repeatHeads(key, query.size(-3));
        value = repeatHeads(value, query.size(-3));
    }
    const double scale = call.has("scale") ? call["scale"].toDouble() : 1 / std::sqrt(query.size(-1).fixed());
    const Value scores = matmul(query * scale, transpose(key, -2, -1));
    const auto asBias = [&](const Value& isVisible) {
        return where(isVisible, builder.scalar(0, scores.dtype), -INFINITY);
    };
    if (call["is_causal"].toBool()) {
        require(!call.has("attn_mask"), "it is causal and has a mask too");
        const Value rows = reshape(builder.integers(firstIntegers(query.size(-2))), {query.size(-2), 1});
        return matmul(
            softmax(scores + asBias(compare("ge", rows, builder.integers(firstIntegers(key.size(-2)))))),
            value);
    }
    if (!call.has("attn_mask"))
        return matmul(softmax(scores), value);

    const Value mask = call.tensor("attn_mask");
    const Value bias = mask.dtype == DType::Bool ? asBias(mask) : cast(mask, scores.dtype);
    // A query that may see no key gives zeros in torch, where a plain softmax gives NaN.
    const Value seesAny = compare("ne", reduce("amax.default", bias, {bias.axis(-1)}, true), -INFINITY);
    const Value result = matmul(softmax(scores + bias), value);
    const Tensor* known = seesAny.constant();
    return known != nullptr && known->toInts() == Shape(known->count(), 1) ? result
                                                                           : where(seesAny, result, 0);
}

} // namespace

std::vector<Decomposition> networkDecompositions() {
    using C = const Call&;
    return {
        {"linear", linearLayer},
        {"matmul mm bmm mv dot", product},
        {"addmm baddbmm", addProduct},
        {"batch_norm native_batch_norm _native_batch_norm_legit_no_training", batchNorm},
        {"_native_batch_norm_legit.no_stats", normaliseOverBatch},
        {"layer_norm native_layer_norm", layerNorm},
        {"rms_norm", rmsNorm},
        {"group_norm", [](C c) { return normaliseGroups(c, c.integer("num_groups")); }},
        {"native_group_norm", [](C c) { return normaliseGroups(c, c.integer("group")); }},
        {"instance_norm", instanceNorm},
        {"scaled_dot_product_attention", attention},
    };
}

} // namespace fxsleuth::builtin
