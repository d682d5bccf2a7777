#pragma once

#include <QSizeF>

#include <filesystem>
#include <functional>
#include <stop_token>

class QPainter;

namespace fxsleuth::viewers {

/// Paints from (0, 0) to the size given. `zoom` is the scale at which the picture will be seen.
using PaintPicture = std::function<void(QPainter& painter, double zoom)>;

/// Writes SVG if the name ends so, and otherwise PNG, scaled down to a size that other programs can open.
/// Safe on any thread. Throws Error or Cancelled, and then leaves no file.
void writePicture(const std::filesystem::path& path, QSizeF size, const PaintPicture& paint,
                  const std::stop_token& stop);

} // namespace fxsleuth::viewers
