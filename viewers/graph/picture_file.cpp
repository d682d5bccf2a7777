#include "viewers/graph/picture_file.h"

#include "core/support/error.h"
#include "core/support/files.h"
#include "viewers/theme.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <QSvgGenerator>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr double kSharpScale = 2;
constexpr double kMaxPixels = 32e6;
constexpr double kMaxSide = 32'000;
constexpr int kPointsPerInch = 72;

void paintOn(QPaintDevice& device, double scale, const PaintPicture& paint) {
    QPainter painter(&device);
    painter.fillRect(0, 0, device.width(), device.height(), colors().canvas);
    painter.scale(scale, scale);
    paint(painter, std::min(scale, 1.0));
}

void encodeSvg(QBuffer& buffer, QSizeF size, const PaintPicture& paint) {
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setResolution(kPointsPerInch);
    svg.setSize(size.toSize());
    svg.setViewBox(QRect({}, size.toSize()));
    svg.setTitle("Graph");
    svg.setDescription("Drawn by fxsleuth");
    paintOn(svg, 1, paint);
}

void encodePng(QBuffer& buffer, QSizeF size, const PaintPicture& paint) {
    const double scale = std::min({kSharpScale, std::sqrt(kMaxPixels / (size.width() * size.height())),
                                   kMaxSide / std::max(size.width(), size.height())});
    QImage image((size * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    if (!image.isNull())
        paintOn(image, scale, paint);
    if (!image.save(&buffer, "PNG"))
        throw Error("there is not enough memory for the picture; close some groups, or export it as SVG");
}

} // namespace

void writePicture(const fs::path& path, QSizeF size, const PaintPicture& paint, const std::stop_token& stop) {
    AtomicFile file(path);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (QString::fromStdString(path.extension().string()).toLower() == ".svg")
        encodeSvg(buffer, size, paint);
    else
        encodePng(buffer, size, paint);
    throwIfCancelled(stop);
    file.write(std::string_view(buffer.data().constData(), buffer.data().size()));
    file.commit();
}

} // namespace fxsleuth::viewers
