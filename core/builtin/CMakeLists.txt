set(schema ${PROJECT_SOURCE_DIR}/resources/schemas/tflite.fbs)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/tflite_generated.h ${CMAKE_CURRENT_BINARY_DIR}/tflite_bfbs_generated.h)
add_custom_command(OUTPUT ${generated} DEPENDS ${schema}
    COMMAND flatbuffers::flatc --cpp --scoped-enums --bfbs-gen-embed -o ${CMAKE_CURRENT_BINARY_DIR} ${schema})

fxsleuth_library(builtin
    SOURCES aten.cpp builder.cpp pipeline.cpp rewrite.cpp rules.cpp shapes.cpp
        decompositions/elementwise.cpp decompositions/images.cpp decompositions/movement.cpp
        decompositions/network.cpp decompositions/reductions.cpp
        lowerings/elementwise.cpp lowerings/network.cpp lowerings/tensor.cpp lowerings/tfl.cpp
        passes/apply_rules.cpp passes/choose_layouts.cpp passes/fold_batch_norm.cpp passes/functionalise.cpp
        passes/fuse_activations.cpp passes/inline_regions.cpp passes/remove_dead_code.cpp
        passes/specialise_sizes.cpp passes/store_float16.cpp passes/views.cpp
        tflite/writer.cpp ${generated}
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::torch flatbuffers::flatbuffers)
target_include_directories(fxsleuth_builtin SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
