fxsleuth_executable(fxsleuth-worker
    SOURCES conversion_service.cpp ladder_service.cpp main.cpp operator_service.cpp
    LIBRARIES fxsleuth::builtin fxsleuth::converter fxsleuth::torch)
