add_library(file_system_shim MODULE file_system_shim.cpp)
# Other programs inherit it, and those have no sanitizer's runtime.
target_compile_options(file_system_shim PRIVATE -O0 -Wall -Wextra -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(file_system_shim PRIVATE -fno-sanitize=all)
set_target_properties(file_system_shim PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
fxsleuth_add_to_tidy(file_system_shim)
