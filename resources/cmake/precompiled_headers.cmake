# Third-party headers are most of each file's compile and clang-tidy time. They change only with the
# environment, so they are precompiled into it while configuring. Unlike target_precompile_headers, that lets
# every target and build folder share them, and their compiler cache entries.
set(FXSLEUTH_HEADERS_standard
    algorithm array chrono cmath complex filesystem functional map memory optional ranges set span stop_token
    string thread unordered_map unordered_set variant vector fmt/format.h fmt/ranges.h nlohmann/json.hpp)
set(FXSLEUTH_HEADERS_qt ${FXSLEUTH_HEADERS_standard}
    QAbstractItemView QAction QApplication QBoxLayout QComboBox QDialog QLabel QLineEdit QMainWindow QMenu QMouseEvent
    QPainter QPainterPath QPlainTextEdit QPushButton)
set(FXSLEUTH_HEADERS_torch ${FXSLEUTH_HEADERS_standard} ATen/core/dispatch/Dispatcher.h)
set(FXSLEUTH_HEADERS_test ${FXSLEUTH_HEADERS_standard} gmock/gmock.h)
set(FXSLEUTH_HEADERS_qt_test ${FXSLEUTH_HEADERS_qt} gmock/gmock.h)

function(fxsleuth_compile_header header output)
    if(NOT EXISTS ${output})
        execute_process(COMMAND_ERROR_IS_FATAL ANY
            COMMAND ${CMAKE_CXX_COMPILER} ${ARGN} -Xclang -fno-pch-timestamp -c -x c++-header ${header} -o ${output})
    endif()
endfunction()

# Makes the target start from the named set of headers, compiled at the given optimisation level.
# Sets tidy_flags in the caller's scope.
function(fxsleuth_precompile target set level)
    if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        return()
    endif()
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
    list(APPEND flags -std=c++20 -fPIC ${level} -DNDEBUG -DFMT_SHARED -DQT_NO_KEYWORDS -DQT_NO_DEBUG)
    foreach(folder "" /qt6 /qt6/QtCore /qt6/QtGui /qt6/QtWidgets)
        list(APPEND flags -isystem ${FXSLEUTH_ENV}/include${folder})
    endforeach()
    list(TRANSFORM FXSLEUTH_HEADERS_${set} REPLACE "(.+)" "#include <\\1>\n" OUTPUT_VARIABLE lines)
    string(SHA1 key "${flags};${lines}")
    set(header ${FXSLEUTH_ENV}/precompiled/${set}-${key}.h)
    if(NOT EXISTS ${header})
        file(WRITE ${header} ${lines})
    endif()
    fxsleuth_compile_header(${header} ${header}.pch ${flags} -fpch-instantiate-templates)
    # clang-tidy walks all that a header defines, and reports on none of it, so its copy has no function bodies.
    # Without them our code can look unused, which is for the compiler to judge.
    fxsleuth_compile_header(${header} ${header}.tidy.pch ${flags} -Xclang -skip-function-bodies)
    set(tidy_flags --extra-arg=-include-pch --extra-arg=${header}.tidy.pch --extra-arg=-Wno-error PARENT_SCOPE)
    target_compile_options(${target} PRIVATE -fPIC "SHELL:-include-pch \"${header}.pch\"")
endfunction()
