# Programs find their resources in ../share/fxsleuth. A link keeps edits live without a rebuild.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/fxsleuth SYMBOLIC)
