fxsleuth_library(support
    SOURCES buffer.cpp claimed_folder.cpp files.cpp full_disk.cpp installation.cpp text.cpp
    PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(installation.cpp PROPERTIES
    COMPILE_DEFINITIONS "FXSLEUTH_VERSION=\"${PROJECT_VERSION}\"")
