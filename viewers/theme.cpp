#include "viewers/theme.h"

#include "core/support/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>

namespace fxsleuth::viewers {
namespace {

constexpr int kPaneHeaderHeight = 32;

constexpr auto kStyleSheet = R"(
    QPushButton { background: white; border: 1px solid #c9cfd9; border-radius: 5px; padding: 5px 12px; }
    QPushButton:hover, QPushButton:focus { border-color: #2563eb; }
    QPushButton:pressed { background: #dfeaff; }
    QPushButton[primary=true] { background: #2563eb; border-color: #2563eb; color: white; font-weight: bold; }
    QPushButton[primary=true]:hover, QPushButton[primary=true]:focus { background: #1d4fc0; }
    QPushButton:disabled, QPushButton[primary=true]:disabled {
        background: #eff1f5; border-color: #d5dae2; color: #9aa3b1; }
    QSplitter::handle { background: #d5dae2; }
    QToolBar { border: none; border-bottom: 1px solid #d5dae2; background: #eff1f5; padding: 6px 8px; spacing: 8px; }
    QAbstractScrollArea::corner { background: white; border: none; }
    QScrollBar { background: white; }
    QScrollBar:vertical { width: 12px; }
    QScrollBar:horizontal { height: 12px; }
    QScrollBar::handle { background: #c9cfd9; border-radius: 3px; margin: 3px; min-width: 24px; min-height: 24px; }
    QScrollBar::handle:vertical { min-width: 0; }
    QScrollBar::handle:horizontal { min-height: 0; }
    QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
    QScrollBar::add-page, QScrollBar::sub-page { background: none; }
    #paneHeader { background: #eff1f5; border-bottom: 1px solid #d5dae2; }
    #stages { background: #f8f9fb; border: none; border-right: 1px solid #d5dae2; outline: none; }
    #stages::item { padding: 5px 6px; }
    #stages::item:selected { background: #dfeaff; color: #1f2633; }
)";

} // namespace

QFont textFont(int pixelSize, QFont::Weight weight) {
    QFont font;
    font.setFamilies({"Ubuntu", "sans-serif"});
    font.setPixelSize(pixelSize);
    font.setWeight(weight);
    // Hinted glyphs change width with the zoom, and would outgrow their boxes.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

QFont codeFont(int pixelSize) {
    QFont font = textFont(pixelSize);
    font.setFamilies({"Source Code Pro", "monospace"});
    font.setStyleHint(QFont::Monospace);
    return font;
}

void applyTheme() {
    QApplication::setStyle("Fusion");
    QPalette palette(colors::kPaper, colors::kChrome);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, colors::kText);
        palette.setColor(QPalette::Disabled, role, colors::kFaint);
    }
    palette.setColor(QPalette::Base, colors::kPaper);
    palette.setColor(QPalette::PlaceholderText, colors::kFaint);
    palette.setColor(QPalette::Highlight, colors::kAccent);
    palette.setColor(QPalette::HighlightedText, colors::kPaper);
    QApplication::setPalette(palette);
    QApplication::setFont(textFont(13));
    qApp->setStyleSheet(kStyleSheet);
}

QString displayText(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QLabel* plainLabel(const QString& text, QColor color) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setStyleSheet("QLabel { color: " + color.name() + "; }");
    return label;
}

QWidget* paneHeader(const QString& title, QLabel* note, std::initializer_list<QWidget*> controls) {
    auto* header = new QWidget;
    header->setObjectName("paneHeader");
    header->setFixedHeight(kPaneHeaderHeight);
    QLabel* titleLabel = plainLabel(title);
    titleLabel->setFont(textFont(13, QFont::Bold));
    note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins(12, 0, 6, 0);
    row->setSpacing(0);
    row->addWidget(titleLabel);
    row->addSpacing(10);
    row->addWidget(note, 1);
    for (QWidget* control : controls)
        row->addWidget(control);
    return header;
}

} // namespace fxsleuth::viewers
