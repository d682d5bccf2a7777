#include "app/window/numbers/heat_chooser.h"

#include <QActionGroup>

namespace fxsleuth::app {
namespace {

struct HeatChoice {
    const char* name;
    const char* text;
    std::optional<ErrorKind> kind;
};

constexpr std::array<HeatChoice, 3> kHeatChoices{{{"heatOwn", "Heat: own error", ErrorKind::Own},
                                                  {"heatInherited", "Heat: inherited", ErrorKind::Inherited},
                                                  {"heatOff", "No heat map", std::nullopt}}};

} // namespace

HeatChooser::HeatChooser(Workbench& workbench, const std::function<void()>& onChanged) {
    setObjectName("heatKind");
    setAccessibleName("Heat map");
    auto* group = new QActionGroup(this);
    for (const HeatChoice& choice : kHeatChoices) {
        QAction* action = workbench.addAction(Workbench::Menu::Numbers, {choice.name, choice.text},
                                              [this, index = count()] { setCurrentIndex(index); });
        group->addAction(action)->setCheckable(true);
        addItem(choice.text);
    }
    group->actions().constFirst()->setChecked(true);
    connect(this, &QComboBox::currentIndexChanged, this, [group, onChanged](int index) {
        group->actions().at(index)->setChecked(true);
        onChanged();
    });
}

std::optional<ErrorKind> HeatChooser::kind() const {
    return kHeatChoices.at(currentIndex()).kind;
}

std::string HeatChooser::name() const {
    return kHeatChoices.at(currentIndex()).name;
}

void HeatChooser::choose(std::string_view name) {
    for (int index = 0; index < count(); ++index) {
        if (name == kHeatChoices.at(index).name)
            setCurrentIndex(index);
    }
}

} // namespace fxsleuth::app
