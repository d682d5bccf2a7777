# A user's library of operators, for test_custom_operators.py.
add_library(sample_operators MODULE sample_operators.cpp)
target_link_libraries(sample_operators PRIVATE LibTorch)
set_target_properties(sample_operators PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
fxsleuth_configure(sample_operators torch -O2)
