#pragma once

class QWidget;

namespace fxsleuth::app {

class Session;

/// Asks for the converter's options, the tolerance and the timeout, and checks the model with them.
void askForOptions(Session& session, QWidget* parent);

} // namespace fxsleuth::app
