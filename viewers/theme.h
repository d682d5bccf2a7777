#pragma once

#include <QColor>
#include <QFont>
#include <QString>

#include <string_view>

class QLabel;
class QWidget;

namespace fxsleuth::viewers {

namespace colors {
inline constexpr QColor kText(0x1f, 0x26, 0x33);
inline constexpr QColor kMuted(0x64, 0x6e, 0x7e);
inline constexpr QColor kFaint(0x9a, 0xa3, 0xb1);
inline constexpr QColor kBorder(0xd5, 0xda, 0xe2);
inline constexpr QColor kPaper(0xff, 0xff, 0xff);
inline constexpr QColor kCanvas(0xf8, 0xf9, 0xfb);
inline constexpr QColor kChrome(0xef, 0xf1, 0xf5);
inline constexpr QColor kGroup(0xe6, 0xe9, 0xf2);
inline constexpr QColor kAccent(0x25, 0x63, 0xeb);
inline constexpr QColor kAccentWash(0xdf, 0xea, 0xff);
inline constexpr QColor kFailure(0xc6, 0x28, 0x28);
inline constexpr QColor kFailureWash(0xfd, 0xe8, 0xe7);
inline constexpr QColor kWarning(0x9a, 0x5b, 0x00);
inline constexpr QColor kWarningWash(0xff, 0xf4, 0xd9);
inline constexpr QColor kSuccess(0x17, 0x75, 0x45);
inline constexpr QColor kSuccessWash(0xe2, 0xf5, 0xe9);
inline constexpr QColor kOperator(0x74, 0x35, 0xc0);
inline constexpr QColor kType(0x0b, 0x72, 0x85);
} // namespace colors

QFont textFont(int pixelSize, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixelSize);

/// Sets the application's style, palette and font.
void applyTheme();

/// Text from a model as one line, with control characters escaped.
QString displayText(std::string_view text);
/// A tooltip that shows `text` as it is. Qt would otherwise guess that some text is markup.
QString plainToolTip(const QString& text);
/// A label that never reads its text as markup.
QLabel* plainLabel(const QString& text = {}, QColor color = colors::kText);
/// The strip above a pane: its title, a note that may be cut short, then the controls.
QWidget* paneHeader(const QString& title, QLabel* note, std::initializer_list<QWidget*> controls = {});

} // namespace fxsleuth::viewers
