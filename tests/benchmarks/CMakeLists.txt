fxsleuth_executable(trial_timer SOURCES trial_timer.cpp LIBRARIES fxsleuth::minifier fxsleuth::converter fxsleuth::pt2)
foreach(name window_timer window_pictures)
    fxsleuth_executable(${name} HEADERS qt SOURCES ${name}.cpp
        LIBRARIES fxsleuth::window fxsleuth::viewers fxsleuth::pt2 Qt6::Test)
    add_dependencies(${name} fxsleuth-worker)
endforeach()
