#pragma once

#include "core/converter/converter.h"
#include "viewers/background_job.h"
#include "viewers/selection_model.h"

#include <QWidget>

class QLabel;
class QListWidget;
class QSplitter;

namespace fxsleuth::viewers {

class ListingView;

/// The list of a conversion's stages, beside the IR of the chosen one.
class StagePane : public QWidget {
public:
    explicit StagePane(SelectionModel& selection, QWidget* parent = nullptr);

    /// Shows the last stage. `failedStage`, if any, is listed after those that finished.
    void setStages(std::vector<Stage> stages, const std::string& failedStage = {});
    /// Shows the first of several listings that are not steps of a conversion.
    void setPages(std::vector<Stage> pages);
    bool isBusy() const { return m_printJob.isRunning(); }

private:
    void reset(std::vector<Stage> stages);
    void fitList();
    void showStage(int row);

    std::vector<Stage> m_stages;
    QListWidget* m_list;
    ListingView* m_listing;
    QLabel* m_note;
    QLabel* m_linkNote;
    QSplitter* m_splitter;
    BackgroundJob m_printJob;
};

} // namespace fxsleuth::viewers
