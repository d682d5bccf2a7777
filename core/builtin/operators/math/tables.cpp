#include "core/builtin/operators/math/tables.h"

namespace fxsleuth::builtin {

RuleSet mathRules() {
    return {.decompositions = {elementwiseDecompositions(), reductionDecompositions()},
            .lowerings = {elementwiseLowerings(), reductionLowerings()},
            .kernels = {
                {"ABS CEIL COS EXP FLOOR GELU HARD_SWISH LOG LOGISTIC RELU RELU6 RELU_N1_TO_1 ROUND RSQRT "
                 "SIN SQRT TANH MEAN",
                 "f32", Kernel::kAnyRank},
                {"POW", "f32", 4},
                {"DIV", "f32", 5},
                {"ADD SUB MUL MAXIMUM MINIMUM", "f32 i32 i64", 5},
                {"FLOOR_DIV FLOOR_MOD", "f32 i32", 4},
                {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", "f32 i32 i64", 4},
                {"NEG SUM REDUCE_MAX REDUCE_MIN CUMSUM", "f32 i32 i64", Kernel::kAnyRank},
                {"ARG_MAX ARG_MIN", "f32 i32", Kernel::kAnyRank},
                {"LOGICAL_AND LOGICAL_OR", "bool", 4},
                {"LOGICAL_NOT", "bool", Kernel::kAnyRank},
                {"SELECT_V2", "f32 i32 i64 i16 i8 u8 bool", 4, 1},
                {"CAST", "f32 i32 i64 i16 i8 u8 bool f16 f64", Kernel::kAnyRank},
            }};
}

} // namespace fxsleuth::builtin
