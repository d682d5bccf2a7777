file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
fxsleuth_library(builtin
    SOURCES ${sources}
    PUBLIC fxsleuth::converter
    PRIVATE fxsleuth::torch fxsleuth::schemas)
