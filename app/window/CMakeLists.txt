file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
fxsleuth_library(window HEADERS qt
    SOURCES ${sources}
    PUBLIC fxsleuth::artifact fxsleuth::converter fxsleuth::minifier
    PRIVATE fxsleuth::archive fxsleuth::viewers)
set_target_properties(fxsleuth_window PROPERTIES AUTOMOC ON)
