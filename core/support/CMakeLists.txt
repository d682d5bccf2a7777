fxsleuth_library(support
    SOURCES buffer.cpp files.cpp installation.cpp text.cpp
    PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(installation.cpp PROPERTIES
    COMPILE_DEFINITIONS "FXSLEUTH_VERSION=\"${PROJECT_VERSION}\"")
