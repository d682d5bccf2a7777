#pragma once

#include "app/window/workbench/workbench.h"

#include <QMainWindow>

namespace fxsleuth::app {

/// A workbench with every feature on it.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const minifier::HuntSettings& settings = {});
    ~MainWindow() override;

    Workbench& workbench() { return m_workbench; }
    Session& session() { return m_workbench.session(); }
    /// Whether any background work is still to change what the window shows.
    bool isBusy() const { return m_workbench.isBusy(); }

private:
    Workbench m_workbench;
};

} // namespace fxsleuth::app
