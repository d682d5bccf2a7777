#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {

RuleSet tensorRules() {
    constexpr std::string_view kMovable = "f32 i32 i64 i16 i8 u8 bool f16 bf16";
    return {
        .decompositions = {viewDecompositions(), sliceDecompositions(), joinDecompositions(),
                           paddingDecompositions(), diagonalDecompositions(), gatherDecompositions(),
                           scatterDecompositions(), advancedIndexingDecompositions(), windowDecompositions(),
                           selectionDecompositions(), countingDecompositions(), segmentDecompositions(),
                           factoryDecompositions()},
        .lowerings = {tensorLowerings()},
        .kernels = {
            {"SLICE STRIDED_SLICE TRANSPOSE", kMovable, 5},
            {"CONCATENATION", kMovable, 6}, // The most that XNNPACK has.
            {"REVERSE_V2 DYNAMIC_UPDATE_SLICE", kMovable, 8},
            {"GATHER TILE", kMovable, Kernel::kAnyRank},
            {"PAD PADV2", "f32 i32 i64", 5},
            {"RESHAPE SHAPE", "f32 i32 i64 i16 i8 u8 bool f16 bf16 f64 c64", Kernel::kAnyRank},
            {"RANGE", "i32", 1},
            {"SCATTER_ND", "f32 i32 i64", Kernel::kAnyRank, 1},
            {"UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD", "f32 i32", Kernel::kAnyRank},
            {"WHERE", "bool", Kernel::kAnyRank},
        }};
}

} // namespace fxsleuth::builtin
