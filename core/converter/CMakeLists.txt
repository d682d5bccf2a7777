fxsleuth_library(converter
    SOURCES
        artifact_file.cpp builtin_converter.cpp catalogue.cpp check.cpp converter.cpp environments.cpp external_stages.cpp
        litert_runtime.cpp messages.cpp python_converter.cpp python_worker.cpp registry.cpp

        numerics/arbiter.cpp numerics/dither.cpp numerics/precision.cpp numerics/float64.cpp
        numerics/operator_kinds.cpp numerics/retrace.cpp numerics/rewriter.cpp numerics/taps.cpp
        numerics/ties.cpp

        builtin_stages.cpp circle_runtime.cpp litert_blame.cpp log_clues.cpp runtime.cpp stage_file.cpp
    PUBLIC fxsleuth::graph fxsleuth::model fxsleuth::process fxsleuth::reference
    PRIVATE fxsleuth::artifact fxsleuth::pt2)
