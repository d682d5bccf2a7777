#include "app/window/workbench/paths.h"

#include <QFile>
#include <fmt/format.h>

namespace fxsleuth::app {

fs::path toPath(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

QString fromPath(const fs::path& path) {
    return QFile::decodeName(path.c_str());
}

fs::path unusedName(const std::string& stem, std::string_view suffix) {
    fs::path file = fmt::format("{}{}", stem, suffix);
    std::error_code ignored;
    for (int number = 2; fs::exists(file, ignored); ++number)
        file = fmt::format("{}-{}{}", stem, number, suffix);
    return file;
}

} // namespace fxsleuth::app
