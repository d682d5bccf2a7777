file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
fxsleuth_test(window HEADERS qt_test
    SOURCES ${sources}
    LIBRARIES fxsleuth::archive fxsleuth::viewers fxsleuth::window Qt6::Test)
add_dependencies(window_test fxsleuth-worker)
