#pragma once

#include "core/support/files.h"

#include <QScrollArea>

class QLabel;

namespace fxsleuth::app {

/// The first screen: how to get a model, ways to open one, and which converters are ready.
class WelcomePage : public QScrollArea {
    Q_OBJECT

public:
    explicit WelcomePage(const QIcon& logo);

    void showRecentFiles(const std::vector<fs::path>& files);
    /// Goes by what is installed, and starts no process.
    void refreshConverters();
    void setDropIsOffered(bool isOffered);

Q_SIGNALS:
    void openRequested();
    void exampleRequested();
    void recentFileChosen(const fs::path& file);
    void convertersRequested();

private:
    class Card;
    class RecentFile;

    QWidget* makeExportStep();
    QWidget* makeOpenStep();
    QWidget* makeRecentFiles();
    QWidget* makeConverters();

    Card* m_dropZone = nullptr;
    QLabel* m_noRecentFiles = nullptr;
    std::vector<RecentFile*> m_recentFiles;
    std::vector<QLabel*> m_converterStates;
};

} // namespace fxsleuth::app
