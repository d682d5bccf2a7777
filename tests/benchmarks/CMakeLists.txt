fxsleuth_executable(trial_timer SOURCES trial_timer.cpp LIBRARIES fxsleuth::minifier fxsleuth::converter fxsleuth::pt2)
