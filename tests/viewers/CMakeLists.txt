file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
fxsleuth_test(viewers HEADERS qt_test
    SOURCES ${sources}
    LIBRARIES fxsleuth::viewers Qt6::Test)
