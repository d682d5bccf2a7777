#pragma once

#include "viewers/selection_model.h"

#include <QWidget>

class QLabel;
class QTextEdit;

namespace fxsleuth::viewers {

/// The arguments, shapes, module and source lines of the selected nodes.
class DetailsPanel : public QWidget {
public:
    explicit DetailsPanel(SelectionModel& selection, QWidget* parent = nullptr);

    void setGraph(std::shared_ptr<const Graph> graph);

private:
    void refresh();

    SelectionModel& m_selection;
    std::shared_ptr<const Graph> m_graph;
    QLabel* m_note;
    QTextEdit* m_text;
};

} // namespace fxsleuth::viewers
