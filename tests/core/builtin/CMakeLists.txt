file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
fxsleuth_test(builtin SOURCES ${sources} LIBRARIES fxsleuth::builtin)
