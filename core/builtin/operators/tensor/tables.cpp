#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {

RuleSet tensorRules() {
    return {.decompositions = {movementDecompositions()},
            .lowerings = {tensorLowerings()},
            .kernels = {
                {"SLICE STRIDED_SLICE", "f32 i32 i64 i16 i8 u8 bool", 5},
                {"PAD PADV2", "f32 i32 i64", 5},
                {"TRANSPOSE", "f32 i32 i64 i16 i8 u8 bool", 6},
                {"BROADCAST_TO CONCATENATION GATHER", "f32 i32 i64 i16 i8 u8 bool", 8},
                {"RESHAPE SHAPE", "f32 i32 i64 i16 i8 u8 bool f16 f64", 8},
                {"PACK RANGE", "i32", 1},
            }};
}

} // namespace fxsleuth::builtin
