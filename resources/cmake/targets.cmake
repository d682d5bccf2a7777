option(FXSLEUTH_TIDY "Run clang-tidy on each file as it is compiled" OFF)

function(fxsleuth_configure target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
    target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
    if(FXSLEUTH_TIDY)
        set_target_properties(${target} PROPERTIES CXX_CLANG_TIDY "${FXSLEUTH_ENV}/bin/clang-tidy;--quiet")
    endif()
endfunction()

# fxsleuth_library(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...]) defines fxsleuth::NAME.
function(fxsleuth_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
    add_library(fxsleuth_${name} STATIC ${ARG_SOURCES})
    add_library(fxsleuth::${name} ALIAS fxsleuth_${name})
    target_link_libraries(fxsleuth_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    fxsleuth_configure(fxsleuth_${name})
endfunction()

# fxsleuth_executable(NAME SOURCES file... LIBRARIES library...)
function(fxsleuth_executable name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
    fxsleuth_configure(${name})
endfunction()

# fxsleuth_test(NAME SOURCES file... LIBRARIES library...) defines the GoogleTest program NAME_test.
function(fxsleuth_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    fxsleuth_executable(${name}_test SOURCES ${ARG_SOURCES}
        LIBRARIES ${ARG_LIBRARIES} fxsleuth::test_support GTest::gmock GTest::gtest_main)
    # Optimising assertions would double the build time of the tests.
    target_compile_options(${name}_test PRIVATE -O0)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()
