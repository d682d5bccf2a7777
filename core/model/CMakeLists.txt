fxsleuth_library(model
    SOURCES input_sets.cpp inputs_file.cpp model.cpp operator_sources.cpp seeded_inputs.cpp
    PUBLIC fxsleuth::graph fxsleuth::process
    PRIVATE fxsleuth::archive fxsleuth::pt2)
