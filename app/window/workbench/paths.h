#pragma once

#include "core/support/files.h"

#include <QString>

namespace fxsleuth::app {

fs::path toPath(const QString& text);
QString fromPath(const fs::path& path);

/// `stem` and `suffix`, with a number between them if that name is taken.
fs::path unusedName(const std::string& stem, std::string_view suffix);

} // namespace fxsleuth::app
