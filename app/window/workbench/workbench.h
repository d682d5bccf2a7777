#pragma once

#include "app/window/workbench/feature.h"
#include "app/window/workbench/paths.h"
#include "app/window/workbench/preferences.h"
#include "app/window/workbench/session.h"
#include "viewers/selection_model.h"

#include <QKeySequence>

class QAction;
class QDockWidget;
class QMainWindow;
class QMenu;
class QToolBar;
class QVBoxLayout;

namespace fxsleuth::app {

/// What the features share, and the places in the window where they put their parts.
class Workbench : public QObject {
    Q_OBJECT

public:
    enum class Menu { File, View, Go, Convert, Numbers, Hunt, Help };
    enum class Side { Left, Bottom };

    struct ActionSpec {
        QString name; ///< Its object name.
        QString text;
        QKeySequence shortcut;
        /// If set, it is asked whenever the session or the selection changes, and on refreshActions.
        std::function<bool()> isEnabled;
        /// Whether it is also in the menu of a right click on a node or a line.
        bool actsOnSelection = false;
    };

    struct PathRequest {
        enum class Kind { FileToOpen, FileToSave, Folder };

        Kind kind = Kind::FileToOpen;
        QString title;
        QStringList filters;
        /// For a file to save. Its suffix is added to a name that has none.
        QString suggestedName;
    };

    Workbench(QMainWindow& window, minifier::HuntSettings settings);

    Session& session() { return m_session; }
    viewers::SelectionModel& selection() { return m_selection; }
    Preferences& preferences() { return m_preferences; }
    QMainWindow& window() { return m_window; }

    void addFeature(std::unique_ptr<Feature> feature) { m_features.push_back(std::move(feature)); }
    const std::vector<std::unique_ptr<Feature>>& features() const { return m_features; }
    bool isBusy() const;

    QMenu& menu(Menu which) const { return *m_menus.at(static_cast<size_t>(which)); }
    QAction* addAction(Menu where, const ActionSpec& spec, const std::function<void()>& act);
    void refreshActions();
    QToolBar& toolBar() { return *m_toolBar; }
    /// Above the panes, below the banners that were added before it.
    void addBanner(QWidget* banner);

    /// A dockable panel, in a tab beside the others of its side. Those at the bottom open with the first
    /// file, and those on the left when asked for. A panel behind another tab still counts as visible to Qt;
    /// its visibilityChanged tells the truth.
    QDockWidget* addPanel(const QString& name, const QString& title, Side side, QWidget* content);
    /// Opens it and brings it to the front.
    void showPanel(const QString& name);

    /// What shows until a file is open, and what shows from then on.
    void setWelcomePage(QWidget* page);
    void setModelPage(QWidget* page);

    /// Returns at once. `then` is called unless the user cancels.
    void askForPath(const PathRequest& request, const std::function<void(const fs::path&)>& then);

Q_SIGNALS:
    // What one feature asks of another.
    void openRequested();
    void convertersRequested();
    /// By its position in the session's conversion.
    void stageRequested(int position);
    void tensorRequested(const std::string& value);

private:
    Preferences::TroubleHandler addPreferencesBanner();
    void showModelPage();
    void refreshPanelTitles();

    QMainWindow& m_window;
    Session m_session;
    viewers::SelectionModel m_selection;
    std::vector<QMenu*> m_menus;
    QMenu* m_selectionMenu;
    QMenu* m_panelMenu;
    QToolBar* m_toolBar;
    QVBoxLayout* m_banners;
    QVBoxLayout* m_column;
    Preferences m_preferences;
    QWidget* m_welcomePage = nullptr;
    QWidget* m_modelPage = nullptr;
    std::map<Side, std::vector<QDockWidget*>> m_panels;
    std::vector<std::pair<QAction*, std::function<bool()>>> m_conditions;
    std::vector<std::unique_ptr<Feature>> m_features;
};

/// Whether the window only runs to take a picture: it has no preferences, and nobody to answer it.
bool isUnattended();

} // namespace fxsleuth::app
