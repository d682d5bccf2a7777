#pragma once

#include "viewers/stages/stage_series.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QListWidget;
class QToolButton;

namespace fxsleuth::viewers {

/// Short enough for a column: "<1 ms", "12 ms", "3.4 s".
QString formatDuration(Seconds duration);

/// The stages of a series with their marks and timings, under a filter.
class StageList : public QWidget {
    Q_OBJECT

public:
    StageList();

    /// Neither of these emits anything.
    void setSeries(const StageSeries& series);
    void setCurrent(int stage);

    bool hidesUnchanged() const;
    void setHidesUnchanged(bool hides);
    /// Chooses the nearest stage that is listed before (-1) or after (1) the current one.
    void step(int direction);
    /// At which the names can be read.
    int widthNeeded() const;

Q_SIGNALS:
    void chosen(int stage);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void applyFilter();
    void revealCurrent();

    QWidget* m_filterBar;
    QLineEdit* m_filter;
    QToolButton* m_changedOnly;
    QListWidget* m_list;
    QLabel* m_note;
    bool m_isUpdating = false;
};

} // namespace fxsleuth::viewers
