#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {

RuleSet mathRules() {
    // XNNPACK fails on more than 6 axes. Lower limits are those of older releases of LiteRT.
    return {.decompositions = {activationDecompositions(), arithmeticDecompositions(), besselDecompositions(),
                               bitDecompositions(), divisionDecompositions(), errorFunctionDecompositions(),
                               exponentialDecompositions(), gammaDecompositions(), logicDecompositions(),
                               orthogonalPolynomialDecompositions(), powerDecompositions(),
                               reductionDecompositions(), scanDecompositions(), searchingDecompositions(),
                               sortingDecompositions(), statisticsDecompositions(),
                               trigonometryDecompositions()},
            .lowerings = {elementwiseLowerings(), reductionLowerings()},
            .kernels = {
                {"ABS ATAN2 CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGISTIC RELU RELU6 "
                 "RELU_N1_TO_1 ROUND RSQRT SIN SQRT TANH MEAN",
                 "f32", 6},
                {"POW", "f32", 4},
                {"DIV", "f32", 5},
                {"ADD SUB MUL MAXIMUM MINIMUM", "f32 i32 i64", 5},
                {"FLOOR_DIV", "f32 i32", 4},
                {"FLOOR_MOD EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", "f32 i32 i64", 4},
                {"SUM REDUCE_MAX REDUCE_MIN NEG", "f32 i32 i64", 6},
                {"REDUCE_PROD CUMSUM TOPK_V2", "f32 i32 i64", Kernel::kAnyRank},
                {"ARG_MAX ARG_MIN", "f32 i32", Kernel::kAnyRank},
                {"SIGN STABLEHLO_ADD STABLEHLO_MULTIPLY", "f64", Kernel::kAnyRank},
                {"STABLEHLO_AND", "i32 i64", Kernel::kAnyRank},
                {"LOGICAL_AND LOGICAL_OR", "bool", 4},
                {"LOGICAL_NOT", "bool", Kernel::kAnyRank},
                {"SELECT_V2", "f32 f64 i32 i64 i16 i8 u8 bool", 4, 1},
                {"BITCAST", "f32 i32 i64 i16 i8 u8 f16 bf16 f64", Kernel::kAnyRank},
                {"CAST", "f32 i32 i64 i16 i8 u8 u16 u32 bool f16 bf16 f64", Kernel::kAnyRank},
            }};
}

} // namespace fxsleuth::builtin
