fxsleuth_test(viewers
    SOURCES layout_test.cpp views_test.cpp
    LIBRARIES fxsleuth::viewers Qt6::Test)
