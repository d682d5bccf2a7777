#include "app/window/find/find_feature.h"

#include "viewers/details_panel.h"

namespace fxsleuth::app {

std::unique_ptr<Feature> makeFindFeature(Workbench& workbench) {
    auto* details = new viewers::DetailsPanel(workbench.selection());
    workbench.addPanel("detailsPanel", "Details", Workbench::Side::Bottom, details);
    QObject::connect(&workbench.session(), &Session::shownModelChanged, details, [&workbench, details] {
        const auto& tree = workbench.session().shown()->tree;
        details->setGraph({tree, &tree->graph()});
    });
    return std::make_unique<Feature>("find");
}

} // namespace fxsleuth::app
