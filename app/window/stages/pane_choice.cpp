#include "app/window/stages/pane_choice.h"

#include "core/converter/registry.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::app {
namespace {

using viewers::PaneLook;

constexpr std::array<std::pair<const char*, bool PaneLook::*>, 5> kSwitches{
    {{"graph", &PaneLook::showsGraph},
     {"diff", &PaneLook::showsDiff},
     {"against_other_pane", &PaneLook::comparesPanes},
     {"list", &PaneLook::showsList},
     {"changed_only", &PaneLook::hidesUnchanged}}};

} // namespace

nlohmann::json encodeChoice(const PaneChoice& choice) {
    nlohmann::json json{{"model", choice.source.isModel},
                        {"converter", choice.source.converter},
                        {"stage", choice.look.stage.name},
                        {"occurrence", choice.look.stage.occurrence}};
    for (const auto& [key, field] : kSwitches)
        json[key] = choice.look.*field;
    return json;
}

PaneChoice decodeChoice(const nlohmann::json& json) {
    PaneChoice choice{.source = {json.value("model", false), json.value("converter", "")},
                      .look = {.stage = {json.value("stage", ""), json.value("occurrence", 0)}}};
    for (const auto& [key, field] : kSwitches)
        choice.look.*field = json.value(key, choice.look.*field);
    if (std::ranges::count(converterNames(), choice.source.converter) == 0)
        choice.source.converter.clear();
    return choice;
}

} // namespace fxsleuth::app
