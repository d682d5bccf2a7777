#include "core/builtin/file/versions.h"

#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// What a version can depend on.
struct Use {
    const Graph& graph;
    const Node& node;

    /// Null if it is left out.
    const ValueType* operand(size_t index) const {
        const bool isGiven = index < node.arguments.size() && node.arguments[index].name.empty() &&
                             !node.arguments[index].value.isNone();
        return isGiven ? &graph.typeOf(node.arguments[index].value.toValueName()) : nullptr;
    }
    const ValueType* result(size_t index = 0) const {
        return index < node.results.size() ? &graph.typeOf(node.results[index]) : nullptr;
    }
    bool has(size_t index, DType dtype) const {
        return operand(index) != nullptr && operand(index)->dtype == dtype;
    }
    size_t rank(size_t index) const { return operand(index) != nullptr ? operand(index)->shape.size() : 0; }
    /// Whether the option is other than false, 0 or "NONE".
    bool sets(std::string_view option) const {
        const Argument* value = node.findArgument(option);
        if (value == nullptr)
            return false;
        if (const auto* name = value->as<std::string>())
            return *name != "NONE";
        return value->toDouble() != 0;
    }
    bool exceedsOne(std::string_view option) const {
        return sets(option) && node.argument(option).toInt() > 1;
    }
    /// Float arithmetic with int8 weights.
    bool isHybrid() const { return has(0, DType::Float32) && has(1, DType::Int8); }
    bool broadcastsManyAxes() const {
        return std::max(rank(0), rank(1)) > 4 && operand(0)->shape != operand(1)->shape;
    }
};

bool isPerChannel(const ValueType* type) {
    return type != nullptr && type->quantisation && type->quantisation->scales.size() > 1;
}

double scaleOf(const ValueType* type) {
    return type->quantisation ? type->quantisation->scales.front() : 0;
}

constexpr int kResult = -1;

/// The versions that added element types to one operand, or to the result.
struct TypeVersions {
    std::string_view operators;
    int operand;
    std::vector<std::pair<DType, int>> versions;
};

const std::vector<TypeVersions>& typeVersions() {
    using enum DType;
    static const std::vector<TypeVersions> kRows{
        {"ABS", 0, {{Int8, 2}, {UInt8, 2}, {Int16, 4}, {Int32, 5}}},
        {"ADD", 0, {{Int8, 2}, {Int64, 4}, {Int16, 5}, {Float16, 6}}},
        {"ARG_MAX ARG_MIN GATHER STRIDED_SLICE TRANSPOSE UNPACK", 0, {{Int8, 2}, {Bool, 3}}},
        {"AVERAGE_POOL_2D BATCH_MATMUL CONCATENATION GREATER_EQUAL LESS LOGISTIC MAX_POOL_2D MEAN MIRROR_PAD "
         "PACK PAD PADV2 REDUCE_MAX REDUCE_MIN RELU RELU6 RSQRT SOFTMAX TANH TOPK_V2",
         0,
         {{Int8, 2}, {Int16, 3}}},
        {"BATCH_TO_SPACE_ND GATHER MAXIMUM MINIMUM NOT_EQUAL RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SLICE "
         "SPACE_TO_BATCH_ND",
         0,
         {{Int8, 2}, {Int16, 4}}},
        {"BROADCAST_TO", 0, {{Int8, 3}, {Int16, 3}, {Float8E4M3FN, 4}}},
        {"CAST",
         0,
         {{UInt32, 2}, {Int8, 3}, {UInt16, 4}, {Float16, 5}, {Float64, 5}, {BFloat16, 7}, {Float8E4M3FN, 9}}},
        {"CAST",
         kResult,
         {{UInt32, 2}, {Int8, 3}, {UInt16, 4}, {Float16, 5}, {Float64, 5}, {BFloat16, 7}, {Float8E4M3FN, 9}}},
        {"CONCATENATION", 0, {{UInt32, 4}, {Float16, 6}, {Float8E4M3FN, 7}}},
        {"CONV_2D", 0, {{Int8, 3}, {Int16, 4}}},
        {"COS SIN", 0, {{Float16, 2}}},
        {"DEPTHWISE_CONV_2D", 0, {{Int8, 3}, {Int16, 5}}},
        {"DEPTH_TO_SPACE GREATER L2_NORMALIZATION LESS_EQUAL LOG_SOFTMAX SPACE_TO_DEPTH SPLIT_V "
         "SQUARED_DIFFERENCE SUM",
         0,
         {{Int8, 2}}},
        {"DEQUANTIZE", 0, {{Int8, 2}, {Int16, 3}, {Float16, 3}, {Float8E4M3FN, 9}}},
        {"DYNAMIC_UPDATE_SLICE", 0, {{Float16, 3}, {Int16, 4}, {BFloat16, 6}}},
        {"DYNAMIC_UPDATE_SLICE", 2, {{Int64, 2}}},
        {"EQUAL TRANSPOSE", 0, {{Int8, 2}, {Int16, 5}}},
        {"EXP LOG REDUCE_PROD SQRT", 0, {{Int8, 2}, {Int16, 2}}},
        {"FILL", 1, {{Bool, 2}, {Int8, 3}, {Int16, 3}, {Float16, 4}, {Float8E4M3FN, 5}}},
        {"FLOOR_DIV", 0, {{Float32, 2}, {Int8, 3}, {Int16, 3}}},
        {"FLOOR_MOD", 0, {{Int8, 2}, {Int16, 2}}},
        {"FULLY_CONNECTED", 0, {{Int8, 4}, {Int16, 7}}},
        {"GATHER", 0, {{Float8E4M3FN, 8}}},
        {"GATHER", 1, {{Int16, 6}}},
        {"GATHER_ND", 0, {{Int16, 3}, {Bool, 5}, {Float8E4M3FN, 6}}},
        {"GATHER_ND", 1, {{Int16, 4}}},
        {"GELU", 0, {{Int8, 2}, {UInt8, 2}, {Float16, 3}}},
        {"LEAKY_RELU", 0, {{Int16, 2}}},
        {"MUL", 0, {{Int8, 2}, {Int64, 5}, {Complex64, 6}, {Int16, 7}, {UInt32, 7}, {Float16, 8}}},
        {"PACK", 0, {{UInt32, 4}, {Float8E4M3FN, 5}}},
        {"PAD PADV2", 0, {{Bool, 5}, {Float8E4M3FN, 6}}},
        {"QUANTIZE", kResult, {{Int16, 2}}},
        {"RANGE", 0, {{Int64, 2}}},
        {"RELU", 0, {{UInt8, 2}}},
        {"REVERSE_V2", 0, {{Bool, 2}, {Int8, 3}, {Float8E4M3FN, 4}}},
        {"SELECT", 1, {{Int8, 2}, {UInt32, 4}}},
        {"SELECT_V2", 1, {{UInt32, 2}}},
        {"SIGN", 0, {{Int32, 2}}},
        {"SLICE", 0, {{UInt32, 6}, {Float16, 8}}},
        {"SOFTMAX", 0, {{Float16, 4}}},
        {"SPARSE_TO_DENSE", 2, {{Int64, 2}, {Int8, 3}, {UInt8, 3}}},
        {"SPLIT", 1, {{Int8, 2}, {Int32, 3}, {Int16, 4}, {Float8E4M3FN, 5}}},
        {"SPLIT_V", 0, {{Float8E4M3FN, 3}}},
        {"STRIDED_SLICE", 0, {{UInt32, 7}}},
        {"SUB", 0, {{Int8, 2}, {Int64, 4}, {Int16, 5}}},
        {"TILE", 0, {{Int8, 3}}},
        {"TRANSPOSE", 0, {{BFloat16, 8}, {Float16, 9}}},
        {"TRANSPOSE_CONV", 1, {{Int8, 2}}},
        {"UNPACK", 0, {{UInt8, 2}, {Int16, 4}, {Float16, 5}, {BFloat16, 5}, {Float8E4M3FN, 6}}},
    };
    return kRows;
}

/// A version that added anything else.
struct FeatureVersion {
    std::string_view operators;
    int version;
    bool (*isUsed)(const Use& use);
};

constexpr auto kFeatureVersions = std::to_array<FeatureVersion>({
    {"BATCH_MATMUL", 4,
     [](const Use& use) { return use.isHybrid() && use.sets("asymmetric_quantize_inputs"); }},
    {"BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND", 3, [](const Use& use) { return use.rank(0) != 4; }},
    {"BROADCAST_TO", 2, [](const Use&) { return true; }},
    {"CONV_2D", 2, [](const Use& use) { return use.isHybrid(); }},
    {"CONV_2D", 5, [](const Use& use) { return use.isHybrid() && isPerChannel(use.operand(1)); }},
    {"CONV_2D", 6,
     [](const Use& use) { return use.operand(0)->shape.back() != use.operand(1)->shape.back(); }},
    {"DEPTHWISE_CONV_2D", 2,
     [](const Use& use) {
         return use.exceedsOne("dilation_w_factor") || use.exceedsOne("dilation_h_factor");
     }},
    {"DEPTHWISE_CONV_2D", 4, [](const Use& use) { return use.isHybrid(); }},
    {"DEPTHWISE_CONV_2D", 6, [](const Use& use) { return use.isHybrid() && isPerChannel(use.operand(1)); }},
    {"DEQUANTIZE", 5, [](const Use& use) { return isPerChannel(use.operand(0)); }},
    {"DIV", 2, [](const Use& use) { return use.broadcastsManyAxes(); }},
    {"EMBEDDING_LOOKUP", 4, [](const Use& use) { return isPerChannel(use.operand(1)); }},
    {"FULLY_CONNECTED", 3, [](const Use& use) { return use.isHybrid(); }},
    {"FULLY_CONNECTED", 5, [](const Use& use) { return use.sets("keep_num_dims"); }},
    {"FULLY_CONNECTED", 6, [](const Use& use) { return use.operand(2) == nullptr; }},
    {"FULLY_CONNECTED", 9,
     [](const Use& use) { return use.isHybrid() && use.sets("asymmetric_quantize_inputs"); }},
    {"FULLY_CONNECTED", 12, [](const Use& use) { return use.isHybrid() && isPerChannel(use.operand(1)); }},
    {"GATHER", 5, [](const Use& use) { return use.sets("batch_dims"); }},
    {"MAXIMUM MINIMUM SUB", 3, [](const Use& use) { return use.broadcastsManyAxes(); }},
    {"MUL", 3,
     [](const Use& use) {
         const double scale = scaleOf(use.result());
         return scale > 0 && scaleOf(use.operand(0)) * scaleOf(use.operand(1)) >= scale;
     }},
    {"PAD PADV2 STRIDED_SLICE TRANSPOSE", 4, [](const Use& use) { return use.rank(0) > 4; }},
    {"QUANTIZE", 3, [](const Use& use) { return isPerChannel(use.result()); }},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", 3,
     [](const Use& use) { return use.sets("half_pixel_centers"); }},
    {"RESIZE_NEAREST_NEIGHBOR", 3, [](const Use& use) { return use.sets("align_corners"); }},
    {"SELECT", 3, [](const Use& use) { return use.result()->shape.size() > 4; }},
    {"SLICE", 5, [](const Use& use) { return use.rank(0) > 4; }},
    {"STRIDED_SLICE", 6,
     [](const Use& use) { return use.sets("ellipsis_mask") || use.sets("new_axis_mask"); }},
    {"STRIDED_SLICE", 8, [](const Use& use) { return use.sets("offset"); }},
    {"TRANSPOSE", 6, [](const Use& use) { return use.rank(0) > 5; }},
    {"TRANSPOSE", 8, [](const Use& use) { return use.rank(0) > 6; }},
    {"TRANSPOSE_CONV", 3, [](const Use& use) { return use.operand(3) != nullptr; }},
    {"TRANSPOSE_CONV", 4, [](const Use& use) { return use.sets("fused_activation_function"); }},
    {"WHERE", 2, [](const Use& use) { return !use.has(0, DType::Bool); }},
});

template <typename Rows>
auto indexByOperator(const Rows& rows) {
    std::map<std::string, std::vector<const typename Rows::value_type*>, std::less<>> index;
    for (const auto& row : rows) {
        for (const auto& name : split(row.operators, ' '))
            index[std::string(name)].push_back(&row);
    }
    return index;
}

int versionForType(const TypeVersions& row, const Use& use) {
    const ValueType* type = row.operand == kResult ? use.result() : use.operand(row.operand);
    if (type == nullptr)
        return 1;
    // The two kinds of float8 came together.
    const DType dtype = type->dtype == DType::Float8E5M2 ? DType::Float8E4M3FN : type->dtype;
    const auto found = std::ranges::find(row.versions, dtype, &std::pair<DType, int>::first);
    return found != row.versions.end() ? found->second : 1;
}

} // namespace

int operatorVersion(const Graph& graph, const Node& node) {
    static const auto kByType = indexByOperator(typeVersions());
    static const auto kByFeature = indexByOperator(kFeatureVersions);
    const Use use{graph, node};
    const std::string_view name = shortOperatorName(node.op);
    int version = 1;
    if (const auto rows = kByType.find(name); rows != kByType.end()) {
        for (const TypeVersions* row : rows->second)
            version = std::max(version, versionForType(*row, use));
    }
    if (const auto rows = kByFeature.find(name); rows != kByFeature.end()) {
        for (const FeatureVersion* row : rows->second)
            version = std::max(version, row->isUsed(use) ? row->version : 1);
    }
    return version;
}

} // namespace fxsleuth::builtin
