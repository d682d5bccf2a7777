fxsleuth_library(window HEADERS qt
    SOURCES banner.cpp banner_stack.cpp document.cpp main_window.cpp session.cpp tool_bar.cpp window.cpp
    PUBLIC fxsleuth::artifact fxsleuth::converter fxsleuth::minifier
    PRIVATE fxsleuth::viewers)
set_target_properties(fxsleuth_window PROPERTIES AUTOMOC ON)
