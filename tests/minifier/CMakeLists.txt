fxsleuth_test(minifier
    SOURCES cut_test.cpp hunt_test.cpp programs.cpp search_test.cpp
    LIBRARIES fxsleuth::minifier)
add_dependencies(minifier_test fxsleuth-worker)

fxsleuth_executable(random_cuts SOURCES random_cuts.cpp LIBRARIES fxsleuth::minifier fxsleuth::pt2 fxsleuth::archive)
add_dependencies(random_cuts fxsleuth-worker)
