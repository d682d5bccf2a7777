fxsleuth_library(fuzz_targets
    SOURCES targets.cpp
    PUBLIC fxsleuth::support
    PRIVATE fxsleuth::archive fxsleuth::artifact fxsleuth::pt2 fxsleuth::test_support)

fxsleuth_test(fuzz SOURCES replay_test.cpp LIBRARIES fxsleuth::fuzz_targets)
target_compile_definitions(fuzz_test PRIVATE FINDINGS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/findings")

fxsleuth_executable(fuzzer SOURCES fuzzer.cpp LIBRARIES fxsleuth::fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
