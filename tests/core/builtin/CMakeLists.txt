file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.cpp)
fxsleuth_test(builtin SOURCES ${sources} LIBRARIES fxsleuth::builtin)
