#pragma once

#include "viewers/background_job.h"
#include "viewers/navigation/details_page.h"
#include "viewers/navigation/lazy_panel.h"

class QTextBrowser;

namespace fxsleuth::viewers {

/// The arguments, shapes, readers, module and source lines of the selected nodes.
class DetailsPanel : public LazyPanel {
    Q_OBJECT

public:
    explicit DetailsPanel(SelectionModel& selection, QWidget* parent = nullptr);

    /// `hasActivations` says whether values other than weights can be inspected.
    void setModel(std::shared_ptr<const IndexedGraph> model, bool hasActivations);
    bool isBusy() const { return m_job.isRunning(); }

Q_SIGNALS:
    void tensorRequested(const std::string& value);
    /// `frame` is a position in the node's sourceStack.
    void sourceRequested(const std::string& origin, size_t frame);
    void operatorRequested(const std::string& op);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh() override;
    void present(DetailsPage page);
    void follow(const QUrl& address);

    SelectionModel& m_selection;
    std::shared_ptr<const IndexedGraph> m_model;
    /// Of the last pick, kept for its indexes.
    std::shared_ptr<const IndexedGraph> m_stage;
    bool m_hasActivations = true;
    bool m_isWide = true;
    std::vector<DetailsPage::Link> m_links;
    QTextBrowser* m_text;
    BackgroundJob m_job;
};

} // namespace fxsleuth::viewers
