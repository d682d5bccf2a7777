fxsleuth_library(viewers HEADERS qt
    SOURCES
        background_job.cpp delegates.cpp details_panel.cpp graph_view.cpp layout_engine.cpp listing.cpp listing_view.cpp
        module_tree.cpp scene.cpp scene_painter.cpp selection_model.h stage_pane.cpp theme.cpp
    PUBLIC fxsleuth::artifact fxsleuth::converter fxsleuth::graph fxsleuth::process Qt6::Widgets)
set_target_properties(fxsleuth_viewers PROPERTIES AUTOMOC ON)
