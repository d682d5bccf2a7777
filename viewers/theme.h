#pragma once

#include <QColor>
#include <QFont>
#include <QString>

#include <array>
#include <functional>
#include <string_view>

class QLabel;
class QObject;
class QWidget;

namespace fxsleuth::viewers {

enum class Theme { Light, Dark };

/// Hues that mean something differ in the common kinds of colour blindness too, and a mark or a word goes
/// with each. A wash is the background for the ink of the same name.
struct Colors {
    QColor text, muted, faint, border;
    QColor paper, canvas, chrome, group;
    QColor accent, accentWash, failure, failureWash, warning, warningWash, success, successWash;
    QColor op, type;
    /// For things that differ and have no order, such as delegate partitions.
    std::array<QColor, 6> categories;
};

/// Of the current theme. Read it while painting; what keeps a colour must follow onThemeChange.
const Colors& colors();
Theme currentTheme();
/// Sets the application's style, palette and font, and repaints every widget.
void applyTheme(Theme theme = Theme::Light);
/// Calls `restyle` after each change of theme, for as long as `owner` lives.
void onThemeChange(QObject* owner, std::function<void()> restyle);

/// A fill for a level from 0 to 1. Its lightness alone tells the level.
QColor heatColor(double level);
/// Dark or light, whichever can be read on that fill.
QColor inkOn(QColor fill);
/// `share` of the way from one colour to the other.
QColor blend(QColor from, QColor to, double share);

QFont textFont(int pixelSize, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixelSize);

/// Text from a model as one line, with control characters escaped.
QString displayText(std::string_view text);
/// A tooltip that shows `text` as it is. Qt would otherwise guess that some text is markup.
QString plainToolTip(const QString& text);

enum class Ink { Text, Muted, Accent, Success, Warning, Failure };

/// A label that never reads its text as markup, and follows the theme.
QLabel* plainLabel(const QString& text = {}, Ink ink = Ink::Text);
void setInk(QLabel& label, Ink ink);
/// The strip above a pane: a note that may be cut short, then the controls.
QWidget* paneHeader(QLabel* note, std::initializer_list<QWidget*> controls = {});

} // namespace fxsleuth::viewers
