# The build folder is laid out as an installation is; see core/support/installation.h.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share ${PROJECT_BINARY_DIR}/libexec/fxsleuth)
# A link keeps edits live without a rebuild.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/fxsleuth SYMBOLIC)
foreach(tool dot python)
    file(CREATE_LINK ${FXSLEUTH_ENV}/bin/${tool} ${PROJECT_BINARY_DIR}/libexec/fxsleuth/${tool} SYMBOLIC)
endforeach()

install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/fxsleuth DESTINATION libexec)
install(DIRECTORY environments examples icons python DESTINATION share/fxsleuth PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/fxsleuth)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/fxsleuth)

install(FILES icons/fxsleuth.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES desktop/fxsleuth.xml DESTINATION share/mime/packages)
# The entry holds the prefix, which --prefix can change until then, since no desktop searches a conda environment.
install(CODE "
    get_filename_component(CMAKE_INSTALL_PREFIX \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
    configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/desktop/fxsleuth.desktop.in]]
        [[${CMAKE_CURRENT_BINARY_DIR}/fxsleuth.desktop]] @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fxsleuth.desktop DESTINATION share/applications)
