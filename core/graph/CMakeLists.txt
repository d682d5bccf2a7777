fxsleuth_library(graph
    SOURCES argument.cpp bodies.cpp example_inputs.cpp expression.cpp expression_parser.cpp graph.cpp
        graph_index.cpp name_pool.cpp operator_families.cpp print.cpp source_info.cpp symbol_values.cpp uses.cpp
    PUBLIC fxsleuth::tensor)
