#pragma once

class QWidget;

namespace fxsleuth::viewers {

class GraphView;

/// The buttons that collapse, expand, zoom and fit a view, as one widget for a pane's header.
QWidget* makeGraphControls(GraphView* view);

} // namespace fxsleuth::viewers
