#pragma once

#include "app/window/workbench/workbench.h"
#include "viewers/navigation/indexed_graph.h"
#include "viewers/navigation/lazy_panel.h"
#include "viewers/navigation/source_file.h"

class QLabel;
class QPushButton;
class QSplitter;

namespace fxsleuth::viewers {
class RowList;
}

namespace fxsleuth::app {

/// The Python that made the selected node: its call stack beside one file, whose lines select their nodes.
class SourcePanel : public viewers::LazyPanel {
public:
    explicit SourcePanel(Workbench& workbench);

    void setModel(std::shared_ptr<const viewers::IndexedGraph> model, const fs::path& folder);
    /// Shows the first of those nodes that has a call stack. `frame` is a position in that stack; the
    /// default is the innermost of the user's own code.
    void showSource(viewers::OriginSet origins, std::optional<size_t> frame = {});
    bool isBusy() const { return m_job.isRunning(); }

private:
    struct View {
        std::string origin;
        /// Empty if there is nothing to show.
        std::vector<SourceFrame> stack;
        size_t frame = 0;
        viewers::SourceFile file;
    };

    static View load(const viewers::IndexedGraph& model, const viewers::OriginSet& origins,
                     std::optional<size_t> frame, const viewers::SourcePlaces& places);

    void refresh() override;
    void present(View view, const QString& whyEmpty);
    void showNote();
    /// The list puts the innermost call first.
    size_t frameAt(int row) const { return m_view.stack.size() - 1 - row; }
    void locateFile();

    Workbench& m_workbench;
    std::shared_ptr<const viewers::IndexedGraph> m_model;
    viewers::SourcePlaces m_places;
    View m_view;
    QLabel* m_name;
    QLabel* m_note;
    QLabel* m_empty;
    QPushButton* m_locate;
    QPushButton* m_edit;
    viewers::RowList* m_stack;
    viewers::RowList* m_lines;
    QSplitter* m_content;
    viewers::BackgroundJob m_job;
};

} // namespace fxsleuth::app
