#pragma once

#include "app/window/session.h"
#include "viewers/selection_model.h"

#include <QFileDialog>
#include <QMainWindow>

class QStackedWidget;

namespace fxsleuth::viewers {
class DetailsPanel;
class GraphView;
class StagePane;
} // namespace fxsleuth::viewers

namespace fxsleuth::app {

/// Arranges the views and connects them to the session.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const minifier::HuntSettings& settings = {});

    Session& session() { return m_session; }
    /// Whether any background work is still to change what the window shows.
    bool isBusy() const;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeWelcomePage();
    QWidget* makeModelPage();
    void showModel();
    void showStages();
    void showBlame();
    void askForModel();
    void askForArtifact();
    void askForExportFolder();
    QFileDialog* makeDialog(const QString& title, QFileDialog::FileMode mode);

    Session m_session;
    viewers::SelectionModel m_selection;
    viewers::GraphView* m_graph;
    viewers::StagePane* m_stages;
    viewers::DetailsPanel* m_details;
    QStackedWidget* m_pages;
};

} // namespace fxsleuth::app
