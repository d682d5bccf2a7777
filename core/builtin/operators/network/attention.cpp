#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/blind_rows.h"
#include "core/builtin/operators/network/primitives.h"
#include "core/builtin/operators/network/tables.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// Where several heads of x share one of y, their rows are joined, which spares repeating y.
Value multiplyHeads(const Value& x, const Value& y, bool hasGroups) {
    if (!hasGroups || x.size(-3) == y.size(-3))
        return matmul(x, y);
    const auto withHeads = [](const Value& value, const Size& heads, const Size& rows) {
        return reshape(
            value, joinShapes({subShape(value.shape, 0, value.rank() - 3), {heads, rows, value.size(-1)}}));
    };
    const Size members = x.size(-3) / y.size(-3);
    return withHeads(matmul(withHeads(x, y.size(-3), members * x.size(-2)), y), x.size(-3), x.size(-2));
}

Value defaultScale(const Value& query) {
    return unary("rsqrt", query.builder->scalar(query.builder->number(query.size(-1)), query.dtype));
}

Value hideUnless(const Value& isVisible, const Value& bias) {
    return where(isVisible, bias, -INFINITY);
}

/// What a call's masks do. None of it depends on the scores, so layers with one mask can share the work.
struct Masking {
    std::optional<Value> bias;
    /// As in BlindRows.
    std::optional<Value> seesAny;

    Masking(const Call& call, const Value& scores) {
        const Value zero = call.builder.scalar(0, scores.dtype);
        const std::optional<Value> mask =
            call.optionalTensor(call.has("attn_bias") ? "attn_bias" : "attn_mask");
        if (mask)
            bias = mask->dtype == DType::Bool ? hideUnless(*mask, zero) : cast(*mask, scores.dtype);
        if (call["is_causal"].toBool()) {
            const Value rows = reshape(range(call.builder, scores.size(-2)), {scores.size(-2), 1});
            bias = hideUnless(compare("ge", rows, range(call.builder, scores.size(-1))), bias.value_or(zero));
        }
        if (const std::optional<BlindRows> blind = mask ? findBlindRows(*bias) : std::nullopt) {
            bias = blind->bias;
            seesAny = blind->seesAny;
        }
    }

    Value clearBlindRows(const Value& x) const { return seesAny ? x * *seesAny : x; }
};

/// The fused forms also return the logarithm of each softmax's divisor, and the "math" form the weights.
Values attention(const Call& call) {
    require(call["dropout_p"].toDouble() == 0, "it is random; export the model in eval mode");
    const Value query = call.input();
    const bool hasGroups = !call.has("enable_gqa") || call["enable_gqa"].toBool();
    const Argument scale = call.has("scale") ? call["scale"] : Argument(defaultScale(query));
    Value scores = multiplyHeads(query * scale, transpose(call.tensor("key"), -2, -1), hasGroups);
    const Masking masking(call, scores);
    if (masking.bias)
        scores = scores + *masking.bias;
    const Value weights = softmax(scores);
    const Value result = masking.clearBlindRows(multiplyHeads(weights, call.tensor("value"), hasGroups));
    if (call.node.results.size() == 1 || !call.isUsed(1))
        return result;
    if (call.node.op == "aten._scaled_dot_product_attention_math.default")
        return {result, masking.clearBlindRows(weights)};
    const auto largest = [](const Value& x) { return reduce("amax.default", x, {x.axis(-1)}, true); };
    return {result,
            reshape(masking.clearBlindRows(largest(scores) - unary("log", largest(weights))), call.shape(1))};
}

/// Torch's flash kernel for CUDA aligns a causal mask with the last key, where the others start at the first.
Values flashAttention(const Call& call) {
    require(!call["is_causal"].toBool() || call.input().size(-2) == call.tensor("key").size(-2),
            "it is causal, with more or fewer keys than queries");
    return attention(call);
}

/// The fast path of nn.MultiheadAttention. Gives the result and each head's weights.
std::pair<Value, Value> attendWithHeads(const Call& call, const Values& sources, const Size& heads) {
    const Size width = call.size("embed_dim");
    const auto project = [&](int64_t i) {
        const Value x = linear(sources[i], slice(call.tensor("qkv_weight"), 0, i * width, width),
                               slice(call.tensor("qkv_bias"), 0, i * width, width));
        return transpose(reshape(x, {x.size(0), x.size(1), heads, width / heads}), 1, 2);
    };
    const Value query = project(0);
    Value scores = matmul(query * defaultScale(query), transpose(project(1), 2, 3));
    if (call.has("mask")) {
        constexpr int64_t kKeyPadding = 1;
        Value mask = cast(call.tensor("mask"), DType::Bool);
        if (mask.rank() == 2 && call.has("mask_type") && call.integer("mask_type") == kKeyPadding)
            mask = reshape(mask, {mask.size(0), 1, 1, mask.size(1)});
        scores = scores + hideUnless(negation(mask), call.builder.scalar(0, scores.dtype));
    }
    const Value weights = softmax(scores);
    const Value joined = reshape(transpose(matmul(weights, project(2)), 1, 2), sources[0].shape);
    return {linear(joined, call.tensor("proj_weight"), call.tensor("proj_bias")), weights};
}

Values multiHeadAttention(const Call& call) {
    const auto [result, weights] = attendWithHeads(
        call, {call.input(), call.tensor("key"), call.tensor("value")}, call.size("num_head"));
    if (!call["need_weights"].toBool())
        return result;
    return {result,
            call["average_attn_weights"].toBool() ? reduce("mean.dim", weights, {1}, false) : weights};
}

/// The fast path of nn.TransformerEncoderLayer.
Values encoderLayer(const Call& call) {
    const auto parameter = [&](std::string_view name, int number) {
        return call.tensor(fmt::format("{}_{}", name, number));
    };
    const auto addResidual = [&](const Value& x, int number, const auto& block) {
        const auto norm = [&](const Value& y) {
            return layerNorm(y, parameter("norm_weight", number), parameter("norm_bias", number),
                             call["eps"]);
        };
        return call["norm_first"].toBool() ? x + block(norm(x)) : norm(x + block(x));
    };
    const Value attended = addResidual(call.input(), 1, [&](const Value& x) {
        return attendWithHeads(call, {x, x, x}, call.size("num_heads")).first;
    });
    return addResidual(attended, 2, [&](const Value& x) {
        const Value hidden = linear(x, parameter("ffn_weight", 1), parameter("ffn_bias", 1));
        return linear(unary(call["use_gelu"].toBool() ? "gelu" : "relu", hidden), parameter("ffn_weight", 2),
                      parameter("ffn_bias", 2));
    });
}

} // namespace

std::vector<Decomposition> attentionDecompositions() {
    return {
        {"scaled_dot_product_attention _scaled_dot_product_attention_math "
         "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_efficient_attention "
         "_scaled_dot_product_cudnn_attention",
         attention},
        {"_scaled_dot_product_flash_attention", flashAttention},
        {"_native_multi_head_attention", multiHeadAttention},
        {"_transformer_encoder_layer_fwd", encoderLayer},
    };
}

} // namespace fxsleuth::builtin
