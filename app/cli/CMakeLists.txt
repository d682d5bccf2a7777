fxsleuth_executable(fxsleuth
    SOURCES
        caller.cpp check.cpp console.cpp convert.cpp converters.cpp files.cpp hunt_options.cpp inspect.cpp
        interrupt.cpp json_output.cpp main.cpp minify.cpp options.cpp overview.cpp run.cpp search.cpp verdict_text.cpp
        version.cpp window.cpp
    LIBRARIES
        CLI11::CLI11 Qt6::Core fxsleuth::archive fxsleuth::artifact fxsleuth::converter fxsleuth::minifier
        fxsleuth::pt2 fxsleuth::window)
add_dependencies(fxsleuth fxsleuth-worker)
install(TARGETS fxsleuth fxsleuth-worker)

set(compiled_with)
foreach(library flatbuffers simdjson nlohmann_json CLI11 fmt ZLIB)
    list(APPEND compiled_with "${library} ${${library}_VERSION}")
endforeach()
list(JOIN compiled_with ", " compiled_with)
set_source_files_properties(version.cpp PROPERTIES
    COMPILE_DEFINITIONS "FXSLEUTH_COMPILED_WITH=\"Compiled with ${compiled_with}\"")
