fxsleuth_library(pt2
    SOURCES decode_graph.cpp decode_program.cpp encode_graph.cpp encode_program.cpp encode_values.cpp
        foreign_file.cpp inert.cpp json_members.cpp json_reading.cpp pytree.cpp read.cpp schema.cpp
        torch_release.cpp write.cpp
    PUBLIC fxsleuth::graph
    PRIVATE fxsleuth::archive simdjson::simdjson nlohmann_json::nlohmann_json)
