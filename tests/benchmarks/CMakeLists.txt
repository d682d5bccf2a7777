fxsleuth_executable(trial_timer SOURCES trial_timer.cpp LIBRARIES fxsleuth::minifier fxsleuth::converter fxsleuth::pt2)
fxsleuth_executable(window_timer SOURCES window_timer.cpp
    LIBRARIES fxsleuth::window fxsleuth::viewers fxsleuth::pt2 Qt6::Test)
add_dependencies(window_timer fxsleuth-worker)
