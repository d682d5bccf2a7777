fxsleuth_test(window
    SOURCES window_test.cpp
    LIBRARIES fxsleuth::viewers fxsleuth::window Qt6::Test)
add_dependencies(window_test fxsleuth-worker)
