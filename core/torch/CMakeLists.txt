fxsleuth_library(torch HEADERS torch
    SOURCES
        bridge.cpp dispatch.cpp higher_order.cpp interpreter.cpp kernel.cpp operator_wrappers.cpp
        primitive_kernels.cpp python_functions.cpp python_kernels.cpp quantised_kernels.cpp recorder.cpp
        reference_service.cpp
    PUBLIC fxsleuth::graph
    PRIVATE LibTorch fxsleuth::reference)
