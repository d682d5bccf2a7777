fxsleuth_library(converter
    SOURCES
        builtin_converter.cpp check.cpp converter.cpp litert_runtime.cpp messages.cpp python_worker.cpp
        registry.cpp
    PUBLIC fxsleuth::graph fxsleuth::model fxsleuth::process fxsleuth::reference
    PRIVATE fxsleuth::pt2)
