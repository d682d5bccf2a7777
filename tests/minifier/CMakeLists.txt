fxsleuth_test(minifier
    SOURCES cut_test.cpp hunt_test.cpp programs.cpp search_test.cpp
    LIBRARIES fxsleuth::minifier)
add_dependencies(minifier_test fxsleuth-worker)
