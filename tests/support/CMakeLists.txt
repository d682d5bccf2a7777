fxsleuth_library(test_support SOURCES test_data.cpp PUBLIC fxsleuth::support)
target_compile_definitions(fxsleuth_test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
