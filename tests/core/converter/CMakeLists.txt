fxsleuth_test(converter SOURCES blame_test.cpp converter_test.cpp LIBRARIES fxsleuth::converter)
add_dependencies(converter_test fxsleuth-worker)
