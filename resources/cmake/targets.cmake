set(FXSLEUTH_OPTIMISATION -O2 CACHE STRING "The level of optimisation for all but the tests")

# Runs clang-tidy on each source whose object has changed since it last passed.
add_custom_target(tidy)
set(FXSLEUTH_TIDY ${FXSLEUTH_ENV}/bin/clang-tidy --quiet --load $<TARGET_FILE:own_code_only>)

function(fxsleuth_add_to_tidy target)
    if(NOT FXSLEUTH_TESTS)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    set(stamps)
    foreach(source IN LISTS sources)
        set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${source}.o)
        add_custom_command(OUTPUT ${object}.tidy DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
            COMMAND ${FXSLEUTH_TIDY} -p ${PROJECT_BINARY_DIR} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy
            COMMENT "Linting ${source}" VERBATIM)
        list(APPEND stamps ${object}.tidy)
    endforeach()
    add_custom_target(${target}_tidy DEPENDS ${stamps})
    add_dependencies(tidy ${target}_tidy)
endfunction()

function(fxsleuth_configure target headers level)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE ${level} -Wall -Wextra -Wno-missing-field-initializers)
    target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
    if(NOT headers)
        set(headers standard)
    endif()
    fxsleuth_precompile(${target} ${headers} ${level})
    fxsleuth_add_to_tidy(${target} ${tidy_flags})
endfunction()

# fxsleuth_library(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...] [HEADERS qt|torch])
# defines fxsleuth::NAME. HEADERS names the precompiled set to start from.
function(fxsleuth_library name)
    cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
    add_library(fxsleuth_${name} STATIC ${ARG_SOURCES})
    add_library(fxsleuth::${name} ALIAS fxsleuth_${name})
    target_link_libraries(fxsleuth_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    fxsleuth_configure(fxsleuth_${name} "${ARG_HEADERS}" ${FXSLEUTH_OPTIMISATION})
endfunction()

# fxsleuth_executable(NAME SOURCES file... LIBRARIES library... [HEADERS qt])
function(fxsleuth_executable name)
    cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
    fxsleuth_configure(${name} "${ARG_HEADERS}" ${FXSLEUTH_OPTIMISATION})
endfunction()

# fxsleuth_test(NAME SOURCES file... LIBRARIES library... [HEADERS qt_test])
# defines the GoogleTest program NAME_test.
function(fxsleuth_test name)
    cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;LIBRARIES" ${ARGN})
    if(NOT ARG_HEADERS)
        set(ARG_HEADERS test)
    endif()
    add_executable(${name}_test ${ARG_SOURCES})
    target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} fxsleuth::test_support GTest::gmock GTest::gtest_main)
    # Optimising assertions would double the build time of the tests.
    fxsleuth_configure(${name}_test ${ARG_HEADERS} -O0)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()
