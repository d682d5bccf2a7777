fxsleuth_library(builtin
    SOURCES aten.cpp builder.cpp pipeline.cpp rewrite.cpp rules.cpp shapes.cpp
        decompositions/elementwise.cpp decompositions/images.cpp decompositions/movement.cpp
        decompositions/network.cpp decompositions/reductions.cpp
        lowerings/elementwise.cpp lowerings/network.cpp lowerings/tensor.cpp lowerings/tfl.cpp
        passes/apply_rules.cpp passes/choose_layouts.cpp passes/fold_batch_norm.cpp passes/functionalise.cpp
        passes/fuse_activations.cpp passes/inline_regions.cpp passes/remove_dead_code.cpp
        passes/specialise_sizes.cpp passes/store_float16.cpp passes/views.cpp
        tflite/writer.cpp
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::torch fxsleuth::schemas)
