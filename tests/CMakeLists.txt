find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(minifier)
add_subdirectory(viewers)
add_subdirectory(app/window)
add_subdirectory(fuzz)
