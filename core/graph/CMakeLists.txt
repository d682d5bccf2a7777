fxsleuth_library(graph
    SOURCES argument.cpp example_inputs.cpp graph.cpp graph_index.cpp name_pool.cpp print.cpp source_info.cpp
    PUBLIC fxsleuth::tensor)
