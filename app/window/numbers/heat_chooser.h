#pragma once

#include "app/window/numbers/measurement.h"
#include "app/window/workbench/workbench.h"

#include <QComboBox>

namespace fxsleuth::app {

/// Which error colours the graph. It adds the same choices to the menu Numbers.
class HeatChooser : public QComboBox {
public:
    HeatChooser(Workbench& workbench, const std::function<void()>& onChanged);

    /// Empty for no heat map.
    std::optional<ErrorKind> kind() const;
    /// Of the choice, for a session file.
    std::string name() const;
    /// An unknown name changes nothing.
    void choose(std::string_view name);
};

} // namespace fxsleuth::app
