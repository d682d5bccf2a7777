#include "core/builtin/circle/kernels.h"

#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin::circle {
namespace {

/// onert aborts on any tensor with more axes.
constexpr int64_t kMostAxes = 6;
constexpr std::string_view kPlainTypes = "f32 i32 i64 bool u8";

// Beyond these ranks, several kernels run and give wrong numbers.
constexpr auto kKernels = std::to_array<Kernel>({
    {"ABS COS ELU EXP FLOOR GELU LEAKY_RELU LOG LOGISTIC RELU RELU6 ROUND RSQRT SIN SQRT SQUARE TANH", "f32",
     kMostAxes},
    {"DIV SOFTMAX FULLY_CONNECTED TILE REVERSE_V2 DYNAMIC_UPDATE_SLICE", "f32", kMostAxes},
    {"POW MAXIMUM SQUARED_DIFFERENCE MEAN LOG_SOFTMAX SLICE PAD PADV2 BATCH_MATMUL", "f32", 4},
    {"CONV_2D DEPTHWISE_CONV_2D AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR", "f32", 4},
    {"SELECT_V2", "f32", 4, 1},
    {"MINIMUM FLOOR_DIV SUM REDUCE_MAX REDUCE_PROD", "f32 i32", 4},
    {"FLOOR_MOD", "f32 i64", 4},
    {"TRANSPOSE ARG_MAX ARG_MIN TOPK_V2", "f32 i32", kMostAxes},
    {"GATHER", "f32 i32 bool", kMostAxes},
    {"STRIDED_SLICE", "f32 i32 i64", 5},
    {"ADD SUB MUL NEG CONCATENATION", "f32 i32 i64", kMostAxes},
    {"SPLIT", "f32 i32 i64", kMostAxes, 1},
    {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", "f32 i32 i64 bool", 4},
    {"LOGICAL_AND LOGICAL_OR REDUCE_ANY REDUCE_ALL", "bool", 4},
    {"LOGICAL_NOT IF", "bool", kMostAxes},
    {"PACK RANGE", "i32", 1},
    {"CAST RESHAPE SQUEEZE SHAPE WHILE", kPlainTypes, kMostAxes},
});

bool isAmong(std::string_view word, std::string_view words) {
    return std::ranges::count(split(words, ' '), word) > 0;
}

} // namespace

const Kernel* findOnertKernel(std::string_view name) {
    const auto* found =
        std::ranges::find_if(kKernels, [&](const Kernel& row) { return isAmong(name, row.names); });
    return found != kKernels.end() ? found : nullptr;
}

bool onertTakes(std::string_view name, DType dtype) {
    const Kernel* kernel = findOnertKernel(name);
    return kernel != nullptr && isAmong(infoOf(dtype).shortName, kernel->types);
}

void requireKernel(const Builder& builder, std::string_view name, const ArgumentList& operands,
                   const std::vector<ValueType>& results) {
    const Kernel* kernel = findOnertKernel(name);
    require(kernel != nullptr, "onert, the Circle runtime, has no {}", name);
    std::vector<ValueType> types = results;
    for (const Argument& operand : operands) {
        if (operand.isNone())
            continue;
        types.push_back(builder.graph().typeOf(operand.toValueName()));
        const Tensor* data = builder.graph().findWeight(operand.toValueName());
        require(data == nullptr || data->count() > 0,
                "onert, the Circle runtime, cannot hold an empty constant");
    }
    for (const ValueType& type : types) {
        require(isAmong(infoOf(type.dtype).shortName, kPlainTypes),
                "onert, the Circle runtime, does not compute with {}", nameOf(type.dtype));
        require(std::ssize(type.shape) <= kernel->maxRank, "onert's {} takes at most {} axes", name,
                kernel->maxRank);
        require(name == "RESHAPE" || std::ranges::count(type.shape, 0) == 0,
                "onert's {} does not take an empty tensor", name);
        require(std::ranges::count(type.shape, kUnknownSize) == 0,
                "onert, the Circle runtime, may crash on a size that depends on the data");
    }
    const auto isConstant = [&](const Argument& operand) {
        return builder.graph().findWeight(operand.toValueName()) != nullptr;
    };
    require(name != "STRIDED_SLICE" || std::all_of(operands.begin() + 1, operands.end(), isConstant),
            "onert's STRIDED_SLICE crashes on bounds that are not constant");
    const DType dtype = builder.graph().typeOf(operands.at(kernel->operand).toValueName()).dtype;
    require(onertTakes(name, dtype), "onert's {} does not take {}", name, nameOf(dtype));
}

} // namespace fxsleuth::builtin::circle
