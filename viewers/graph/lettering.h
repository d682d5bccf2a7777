#pragma once

#include <QFont>
#include <QHash>
#include <QStaticText>

#include <array>
#include <string_view>

class QPainter;

namespace fxsleuth::viewers {

enum class Face { Title, Caption, Shape, Badge, Sign, FarTitle };

/// Text from a model, with its middle left out if it is long.
QString shortLabel(std::string_view text);
/// "1×64×56×56" for "f32[1, 64, 56, 56]". Other dtypes are named: "i64 1×128".
QString shapeLabel(std::string_view type);
/// Safe on any thread.
double widthOf(const QString& text, Face face);

/// Draws single lines, and shapes each only once. For one thread.
class Lettering {
public:
    Lettering();

    /// Centred vertically, and cut short if it is wider than `rect`.
    void draw(QPainter& painter, const QRectF& rect, Qt::Alignment side, const QString& text, Face face,
              const QColor& ink);

private:
    struct Line {
        QStaticText text;
        double width = 0;
    };
    struct Style {
        QFont font;
        double height = 0;
        /// By text and by the width that it was cut to, or 0.
        QHash<std::pair<QString, int>, Line> lines;

        const Line& line(const QString& text, int maxWidth);
    };

    std::array<Style, static_cast<size_t>(Face::FarTitle) + 1> m_styles;
};

} // namespace fxsleuth::viewers
