# A user's library of operators, for test_custom_operators.py.
# Python loads it too, and has no sanitizer's runtime.
string(REGEX REPLACE "-f(no-)?sanitize[^ ]*" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
add_library(sample_operators MODULE sample_operators.cpp)
target_link_libraries(sample_operators PRIVATE LibTorch)
set_target_properties(sample_operators PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
fxsleuth_configure(sample_operators torch -O2)
