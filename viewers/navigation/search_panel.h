#pragma once

#include "viewers/background_job.h"
#include "viewers/navigation/lazy_panel.h"
#include "viewers/navigation/search.h"
#include "viewers/selection_model.h"

#include <QTimer>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTextBrowser;

namespace fxsleuth::viewers {

class RowList;

/// Searches as the user types, lists the hits, and marks them as Marks::matches.
class SearchPanel : public LazyPanel {
    Q_OBJECT

public:
    explicit SearchPanel(SelectionModel& selection);

    void setModel(std::shared_ptr<const IndexedGraph> model);
    void setStages(const std::vector<Stage>& stages);
    void setQuery(const QString& text);
    /// Puts the cursor in the field, ready to replace its text.
    void beginTyping();
    /// Takes the marks off, until the panel is in view again.
    void suspend();
    /// Selects the next hit, or with -1 the one before. It waits for a search that is under way.
    void step(int direction);
    bool isBusy() const { return m_pause.isActive() || m_job.isRunning(); }

Q_SIGNALS:
    /// Comes just before a hit in that stage is selected.
    void stageRequested(int position);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh() override;
    void present(std::shared_ptr<const SearchResult> result, const QString& problem = {});
    void showCount();
    void showHelp();
    void choose(int row);

    SelectionModel& m_selection;
    Haystack m_haystack;
    /// Null while there is nothing to search for.
    std::shared_ptr<const SearchResult> m_result;
    QString m_problem;
    /// The stage that the user last chose to search, which outlasts a new conversion.
    QString m_chosenScope;
    int m_pendingStep = 0;
    QLineEdit* m_field;
    QComboBox* m_scope;
    QLabel* m_count;
    QPushButton* m_selectAll;
    RowList* m_list;
    QTextBrowser* m_help;
    QTimer m_pause;
    BackgroundJob m_job;
};

} // namespace fxsleuth::viewers
