fxsleuth_executable(fxsleuth-worker
    SOURCES conversion_service.cpp main.cpp
    LIBRARIES fxsleuth::builtin fxsleuth::converter fxsleuth::torch)
