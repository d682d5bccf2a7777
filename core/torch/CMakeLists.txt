fxsleuth_library(torch HEADERS torch
    SOURCES bridge.cpp dispatch.cpp higher_order.cpp interpreter.cpp python_functions.cpp recorder.cpp
        reference_service.cpp
    PUBLIC fxsleuth::graph
    PRIVATE LibTorch fxsleuth::reference)
