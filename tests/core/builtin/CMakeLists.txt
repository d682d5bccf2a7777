fxsleuth_test(builtin SOURCES pipeline_test.cpp LIBRARIES fxsleuth::builtin)
