fxsleuth_executable(fxsleuth
    SOURCES
        check.cpp console.cpp convert.cpp converters.cpp files.cpp inspect.cpp interrupt.cpp json_output.cpp main.cpp
        minify.cpp options.cpp overview.cpp run.cpp verdict_text.cpp window.cpp

        caller.cpp hunt_options.cpp search.cpp
    LIBRARIES CLI11::CLI11 fxsleuth::archive fxsleuth::artifact fxsleuth::converter fxsleuth::minifier fxsleuth::pt2 fxsleuth::window)
add_dependencies(fxsleuth fxsleuth-worker)
