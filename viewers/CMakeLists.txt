file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
fxsleuth_library(viewers HEADERS qt
    SOURCES ${sources}
    PUBLIC fxsleuth::artifact fxsleuth::converter fxsleuth::graph fxsleuth::process Qt6::Widgets
    PRIVATE Pcre2 Qt6::Svg)
set_target_properties(fxsleuth_viewers PROPERTIES AUTOMOC ON)
