add_subdirectory(process)
add_subdirectory(converter)
add_subdirectory(builtin)
