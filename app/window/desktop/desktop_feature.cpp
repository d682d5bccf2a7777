#include "app/window/desktop/desktop_feature.h"

#include "app/window/desktop/converters_dialog.h"
#include "app/window/desktop/file_opener.h"
#include "app/window/desktop/welcome_page.h"
#include "core/support/installation.h"
#include "viewers/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QDropEvent>
#include <QMainWindow>
#include <QMenu>
#include <QMimeData>
#include <QStyleHints>

namespace fxsleuth::app {
namespace {

using Menu = Workbench::Menu;
using viewers::displayText;

/// Raise it when a stored layout would no longer suit the panels.
constexpr int kLayoutVersion = 1;

/// One local file, or a model and then an artifact to compare with it. Anything else gives none.
std::vector<fs::path> droppedFiles(const QDropEvent& event) {
    std::vector<fs::path> files;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (!url.isLocalFile())
            return {};
        files.push_back(toPath(url.toLocalFile()));
    }
    const auto others =
        std::ranges::partition(files, [](const fs::path& file) { return file.extension() == ".pt2"; });
    return files.size() == 1 || (files.size() == 2 && others.size() == 1) ? files : std::vector<fs::path>();
}

class DesktopFeature : public Feature {
public:
    explicit DesktopFeature(Workbench& workbench)
        : Feature("desktop"), m_workbench(workbench), m_preferences(workbench.preferences()),
          m_saver(workbench), m_opener(workbench, m_saver),
          m_welcome(new WelcomePage(workbench.window().windowIcon())) {
        addFileActions();
        addThemeMenu();
        rememberLayout();
        workbench.addAction(Menu::Convert,
                            {.name = "setUpConverters", .text = "Con&verters…", .shortcut = {"Ctrl+,"}},
                            [this] { showConverters(); });
        addWelcomePage();
        connect(&m_opener, &FileOpener::opened, &m_preferences, &Preferences::addRecentFile);
        connect(&m_saver, &SessionSaver::saved, &m_preferences, &Preferences::addRecentFile);
        connect(&workbench, &Workbench::openRequested, this, &DesktopFeature::chooseFile);
        connect(&workbench, &Workbench::convertersRequested, this, &DesktopFeature::showConverters);
        workbench.window().setAcceptDrops(true);
        workbench.window().installEventFilter(this);
    }

    FileOpener& opener() { return m_opener; }

    bool isBusy() const override {
        return m_opener.isBusy() || m_saver.isSaving() || (m_converters && m_converters->isBusy());
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        switch (event->type()) {
        case QEvent::DragEnter:
        case QEvent::Drop: return takeDrop(*static_cast<QDropEvent*>(event));
        case QEvent::DragLeave: m_welcome->setDropIsOffered(false); return false;
        case QEvent::Close: return holdClose(*event);
        default: return false;
        }
    }

private:
    bool hasFile() const { return m_workbench.session().wholeModel() != nullptr; }

    bool isInstalling() const { return m_converters && m_converters->isInstalling(); }

    void addFileActions() {
        m_workbench.addAction(Menu::File, {.name = "openFile", .text = "&Open…", .shortcut = {"Ctrl+O"}},
                              [this] { chooseFile(); });
        QMenu* recent = m_workbench.menu(Menu::File).addMenu("Open &recent");
        recent->setObjectName("recentFiles");
        connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
        m_workbench.addAction(Menu::File,
                              {.name = "reload",
                               .text = "Re&load",
                               .shortcut = {"F5"},
                               .isEnabled = [this] { return hasFile(); }},
                              [this] { m_opener.reload(); });
        m_workbench.menu(Menu::File).addSeparator();
        const auto canSave = [this] { return hasFile() && !m_saver.isSaving(); };
        m_workbench.addAction(
            Menu::File,
            {.name = "saveSession", .text = "&Save session", .shortcut = {"Ctrl+S"}, .isEnabled = canSave},
            [this] { m_saver.save(); });
        m_workbench.addAction(Menu::File,
                              {.name = "saveSessionAs",
                               .text = "Save session &as…",
                               .shortcut = {"Ctrl+Shift+S"},
                               .isEnabled = canSave},
                              [this] { m_saver.saveAs(); });
        m_workbench.menu(Menu::File).addSeparator();
    }

    void chooseFile() {
        m_workbench.askForPath(
            {.title = "Open a model or a session",
             .filters = {"Models and sessions (*.pt2 *.tflite *.circle *.pte *.fxsleuth)", "All files (*)"}},
            [this](const fs::path& file) { m_opener.open(file); });
    }

    void listRecentFiles(QMenu& menu) {
        constexpr int kMaxWidth = 600;
        menu.clear();
        const std::vector<fs::path> files = m_preferences.recentFiles();
        for (const fs::path& file : files) {
            QString text =
                menu.fontMetrics().elidedText(displayText(file.string()), Qt::ElideLeft, kMaxWidth);
            menu.addAction(text.replace("&", "&&") + (stampOf(file) ? "" : " (missing)"), this,
                           [this, file] { openRecentFile(file); });
        }
        menu.addSeparator();
        QAction* clear = menu.addAction("&Clear the list", &m_preferences, &Preferences::forgetRecentFiles);
        clear->setEnabled(!files.empty());
    }

    void openRecentFile(const fs::path& file) {
        if (stampOf(file)) {
            m_opener.open(file);
            return;
        }
        m_preferences.forgetRecentFile(file);
        Q_EMIT m_workbench.session().failed(
            "Cannot open the file",
            displayText(file.string()) + " is no longer there, so it has left the list of recent files");
    }

    void addWelcomePage() {
        const auto showRecentFiles = [this] { m_welcome->showRecentFiles(m_preferences.recentFiles()); };
        showRecentFiles();
        connect(&m_preferences, &Preferences::recentFilesChanged, this, showRecentFiles);
        connect(m_welcome, &WelcomePage::openRequested, this, &DesktopFeature::chooseFile);
        connect(m_welcome, &WelcomePage::recentFileChosen, this, &DesktopFeature::openRecentFile);
        connect(m_welcome, &WelcomePage::convertersRequested, this, &DesktopFeature::showConverters);
        connect(m_welcome, &WelcomePage::exampleRequested, this,
                [this] { m_opener.open(installation::resource("examples/zeta_net.pt2")); });
        m_workbench.setWelcomePage(m_welcome);
    }

    void showConverters() {
        if (!m_converters) {
            m_converters = std::make_unique<ConvertersDialog>(m_workbench);
            connect(m_converters.get(), &ConvertersDialog::installationEnded, m_welcome,
                    &WelcomePage::refreshConverters);
        }
        m_converters->present();
    }

    void addThemeMenu() {
        m_theme = qApp->property("theme").toString();
        if (m_theme.isEmpty())
            m_theme = m_preferences.text("theme");
        if (m_theme != "light" && m_theme != "dark")
            m_theme = "system";
        m_workbench.menu(Menu::View).addSeparator();
        QMenu* menu = m_workbench.menu(Menu::View).addMenu("&Theme");
        auto* group = new QActionGroup(menu);
        for (const QString title : {"System", "Light", "Dark"}) {
            QAction* action = menu->addAction("&" + title, this, [this, title] {
                m_theme = title.toLower();
                m_preferences.setText("theme", m_theme);
                applyChosenTheme();
            });
            action->setObjectName("theme" + title);
            action->setCheckable(true);
            action->setChecked(title.toLower() == m_theme);
            group->addAction(action);
        }
        connect(QApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
                &DesktopFeature::applyChosenTheme);
        if (m_theme != "system" || QApplication::styleHints()->colorScheme() != Qt::ColorScheme::Unknown)
            applyChosenTheme();
    }

    void applyChosenTheme() {
        const bool isDark = m_theme == "system"
                                ? QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark
                                : m_theme == "dark";
        if (const auto theme = isDark ? viewers::Theme::Dark : viewers::Theme::Light;
            theme != viewers::currentTheme())
            viewers::applyTheme(theme);
    }

    /// The first screen has no panels, so their layout is neither restored nor stored until a model shows.
    void rememberLayout() {
        QMainWindow& window = m_workbench.window();
        window.restoreGeometry(m_preferences.bytes("geometry"));
        connect(
            &m_workbench.session(), &Session::shownModelChanged, this,
            [this, &window] {
                m_defaultLayout = window.saveState(kLayoutVersion);
                window.restoreState(m_preferences.bytes("layout"), kLayoutVersion);
            },
            Qt::SingleShotConnection);
        m_workbench.addAction(
            Menu::View,
            {.name = "resetLayout", .text = "&Reset layout", .isEnabled = [this] { return hasFile(); }},
            [this, &window] { window.restoreState(m_defaultLayout, kLayoutVersion); });
    }

    bool takeDrop(QDropEvent& event) {
        const std::vector<fs::path> files = droppedFiles(event);
        if (files.empty())
            return false;
        // Accepting a move would have the file manager delete the file.
        event.setDropAction(Qt::CopyAction);
        event.accept();
        m_welcome->setDropIsOffered(event.type() == QEvent::DragEnter);
        if (event.type() == QEvent::Drop)
            m_opener.open(files.front(), {}, files.size() > 1 ? files.back() : fs::path());
        return true;
    }

    /// Asks about each thing that closing would lose, and then closes.
    void closeOnceSafe() {
        const auto closeOnceSaved = [this] {
            m_saver.onceWorkIsSafe([this] {
                m_mayClose = true;
                QMetaObject::invokeMethod(&m_workbench.window(), &QWidget::close, Qt::QueuedConnection);
            });
        };
        if (!isInstalling()) {
            closeOnceSaved();
            return;
        }
        ask(m_workbench, {.name = "installQuestion",
                          .title = "Stop the installation?",
                          .text = "A converter is still being installed. Closing the window stops that, and "
                                  "removes what it has installed so far.",
                          .answers = {{"stopInstalling", "Stop and close", closeOnceSaved}}});
    }

    bool holdClose(QEvent& event) {
        const QMainWindow& window = m_workbench.window();
        const bool wouldLoseWork = isInstalling() || m_saver.isSaving() || m_saver.hasUnsavedWork();
        if (wouldLoseWork && !std::exchange(m_mayClose, false)) {
            event.ignore();
            closeOnceSafe();
            return true;
        }
        m_preferences.setBytes("geometry", window.saveGeometry());
        if (hasFile())
            m_preferences.setBytes("layout", window.saveState(kLayoutVersion));
        return false;
    }

    Workbench& m_workbench;
    Preferences& m_preferences;
    SessionSaver m_saver;
    FileOpener m_opener;
    WelcomePage* m_welcome;
    /// Goes with us, and not with the window, as its work refers to the workbench.
    std::unique_ptr<ConvertersDialog> m_converters;
    QString m_theme;
    QByteArray m_defaultLayout;
    bool m_mayClose = false;
};

} // namespace

std::unique_ptr<Feature> makeDesktopFeature(Workbench& workbench) {
    return std::make_unique<DesktopFeature>(workbench);
}

void openFile(Workbench& workbench, const fs::path& file, const OpenOptions& options,
              const fs::path& artifact) {
    for (const auto& feature : workbench.features()) {
        if (auto* desktop = dynamic_cast<DesktopFeature*>(feature.get()))
            desktop->opener().open(file, options, artifact);
    }
}

} // namespace fxsleuth::app
