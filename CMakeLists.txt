cmake_minimum_required(VERSION 3.28)
project(fxsleuth VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH ${FXSLEUTH_ENV}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

option(FXSLEUTH_TESTS "Build the tests and the lint" ON)

include(resources/cmake/dependencies.cmake)
include(resources/cmake/precompiled_headers.cmake)
include(resources/cmake/targets.cmake)

add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(minifier)
add_subdirectory(viewers)
add_subdirectory(app)

if(FXSLEUTH_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
