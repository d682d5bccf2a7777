#pragma once

#include "viewers/navigation/lazy_panel.h"
#include "viewers/navigation/module_model.h"

class QTreeView;

namespace fxsleuth::viewers {

/// The model's modules as a tree, which follows and sets the selection.
class ModulePanel : public LazyPanel {
public:
    explicit ModulePanel(SelectionModel& selection);

    void setTree(std::shared_ptr<const ModuleTree> tree);

private:
    void refresh() override;
    void selectRows();

    SelectionModel& m_selection;
    ModuleModel* m_model;
    QTreeView* m_view;
    bool m_isFollowing = false;
};

} // namespace fxsleuth::viewers
