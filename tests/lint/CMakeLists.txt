add_library(own_code_only MODULE own_code_only.cpp)
target_include_directories(own_code_only SYSTEM PRIVATE ${FXSLEUTH_ENV}/include)
target_compile_options(own_code_only PRIVATE -O0 -Wall -Wextra -fno-rtti)
fxsleuth_add_to_tidy(own_code_only)

# The plugin must hide nothing of ours, in a source or in a header.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/sample)
file(WRITE ${sample}.h "void In_Header();\n")
file(WRITE ${sample}.cpp "#include \"sample.h\"\nvoid In_Source();\n")
add_test(NAME Lint.SeesOurSourcesAndHeaders
    COMMAND ${FXSLEUTH_TIDY} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${sample}.cpp --)
set_tests_properties(Lint.SeesOurSourcesAndHeaders PROPERTIES
    PASS_REGULAR_EXPRESSION "function 'In_Source'.*function 'In_Header'")
