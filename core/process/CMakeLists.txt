fxsleuth_library(process
    SOURCES
        child.cpp command.cpp data_transfer.cpp janitor.cpp libtorch_worker.cpp protocol.cpp scratch.cpp
        scratch_space.cpp spawn.cpp worker.cpp worker_server.cpp
    PUBLIC fxsleuth::support fxsleuth::tensor nlohmann_json::nlohmann_json)
