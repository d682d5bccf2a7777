fxsleuth_test(converter SOURCES converter_test.cpp LIBRARIES fxsleuth::converter)
add_dependencies(converter_test fxsleuth-worker)
