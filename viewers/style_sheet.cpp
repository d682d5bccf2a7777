#include "viewers/style_sheet.h"

namespace fxsleuth::viewers {
namespace {

constexpr auto kStyleSheet = R"(
    QLabel[ink=muted] { color: {muted}; }
    QLabel[ink=accent] { color: {accent}; }
    QLabel[ink=success] { color: {success}; }
    QLabel[ink=warning] { color: {warning}; }
    QLabel[ink=failure] { color: {failure}; }
    QLabel[look=caution] { color: {warning}; background: {warningWash}; padding: 5px 10px; }
    QFrame[tone] { border-left: 4px solid; border-bottom: 1px solid {border}; }
    QFrame[tone=accent] { background: {accentWash}; border-left-color: {accent}; }
    QFrame[tone=success] { background: {successWash}; border-left-color: {success}; }
    QFrame[tone=warning] { background: {warningWash}; border-left-color: {warning}; }
    QFrame[tone=failure] { background: {failureWash}; border-left-color: {failure}; }

    QPushButton { background: {paper}; border: 1px solid {edge}; border-radius: 5px; padding: 4px 12px; }
    QPushButton:hover, QPushButton:focus { border-color: {accent}; }
    QPushButton:pressed, QPushButton:checked { background: {accentWash}; }
    QPushButton[primary=true] { background: {accent}; border-color: {accent}; color: {paper}; font-weight: bold; }
    QPushButton[primary=true]:hover, QPushButton[primary=true]:focus { background: {deepAccent}; }
    QPushButton:disabled, QPushButton[primary=true]:disabled {
        background: {chrome}; border-color: {border}; color: {faint}; }
    QToolButton { border: none; border-radius: 4px; padding: 3px 4px; }
    QToolButton:hover, QToolButton:focus { background: {border}; }
    QToolButton:checked, QToolButton:pressed { background: {accentWash}; color: {accent}; }
    QLineEdit { background: {paper}; border: 1px solid {edge}; border-radius: 4px; padding: 3px 4px; }
    QAbstractSpinBox { background: {paper}; border: 1px solid {edge}; border-radius: 4px; padding: 2px 4px; }
    QLineEdit:focus, QAbstractSpinBox:focus { border-color: {accent}; }
    QCheckBox::indicator:unchecked { background: {paper}; border: 1px solid {faint}; }

    QSplitter::handle { background: {border}; }
    QMainWindow::separator { background: {border}; width: 2px; height: 2px; }
    QMenuBar { background: {chrome}; }
    QMenuBar::item:selected { background: {accentWash}; }
    QToolBar { border: none; border-bottom: 1px solid {border}; background: {chrome}; padding: 4px 8px; spacing: 8px; }
    QStatusBar { background: {chrome}; border-top: 1px solid {border}; }
    QStatusBar::item { border: none; }
    QToolTip { background: {paper}; color: {text}; border: 1px solid {edge}; padding: 4px; }
    QTabBar { qproperty-drawBase: 0; }
    QTabBar::tab { color: {muted}; padding: 5px 12px; border: none; border-bottom: 2px solid transparent; }
    QTabBar::tab:hover { color: {text}; }
    QTabBar::tab:selected { color: {text}; border-bottom-color: {accent}; }
    #paneHeader { background: {chrome}; border-bottom: 1px solid {border}; }

    QTreeView, QTableView, QListView { border: none; outline: none; gridline-color: {chrome};
        selection-background-color: {accentWash}; selection-color: {text}; }
    QHeaderView { background: {paper}; }
    QHeaderView::section { background: {paper}; color: {muted}; border: none; border-bottom: 1px solid {border};
        padding: 3px 6px; }
    QTableCornerButton::section { background: {paper}; border: none; }
    #stages { background: {canvas}; border-right: 1px solid {border}; }
    #stages::item { padding: 3px 6px; }
    #stages::item:selected { background: {accentWash}; color: {text}; }

    QAbstractScrollArea::corner { background: {paper}; border: none; }
    QScrollBar { background: {paper}; }
    QScrollBar:vertical { width: 12px; }
    QScrollBar:horizontal { height: 12px; }
    QScrollBar::handle { background: {edge}; border-radius: 3px; margin: 3px; min-width: 24px; min-height: 24px; }
    QScrollBar::handle:vertical { min-width: 0; }
    QScrollBar::handle:horizontal { min-height: 0; }
    QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
    QScrollBar::add-page, QScrollBar::sub-page { background: none; }
)";

} // namespace

QPalette paletteFor(const Colors& colors) {
    QPalette palette(colors.paper, colors.chrome);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faint);
    }
    palette.setColor(QPalette::Base, colors.paper);
    palette.setColor(QPalette::ToolTipBase, colors.paper);
    palette.setColor(QPalette::AlternateBase, colors.canvas);
    palette.setColor(QPalette::PlaceholderText, colors.faint);
    palette.setColor(QPalette::Highlight, colors.accent);
    palette.setColor(QPalette::HighlightedText, colors.paper);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

QString styleSheetFor(const Colors& colors) {
    const std::initializer_list<std::pair<const char*, QColor>> named{
        {"{text}", colors.text},
        {"{muted}", colors.muted},
        {"{faint}", colors.faint},
        {"{border}", colors.border},
        {"{edge}", blend(colors.border, colors.faint, 0.3)},
        {"{paper}", colors.paper},
        {"{canvas}", colors.canvas},
        {"{chrome}", colors.chrome},
        {"{accent}", colors.accent},
        {"{accentWash}", colors.accentWash},
        {"{deepAccent}", blend(colors.accent, colors.text, 0.25)},
        {"{success}", colors.success},
        {"{warning}", colors.warning},
        {"{warningWash}", colors.warningWash},
        {"{failure}", colors.failure},
        {"{failureWash}", colors.failureWash},
        {"{successWash}", colors.successWash}};
    QString sheet = kStyleSheet;
    for (const auto& [name, color] : named)
        sheet.replace(name, color.name());
    return sheet;
}

} // namespace fxsleuth::viewers
