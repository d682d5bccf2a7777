#include "app/window/banner.h"

#include "viewers/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

using viewers::colors;

constexpr qsizetype kMaxTextLength = 400;

/// The ink and the background.
std::pair<QColor, QColor> colorsOf(Banner::Tone tone) {
    switch (tone) {
    case Banner::Tone::Success: return {colors().success, colors().successWash};
    case Banner::Tone::Warning: return {colors().warning, colors().warningWash};
    case Banner::Tone::Failure: return {colors().failure, colors().failureWash};
    case Banner::Tone::Busy:
    case Banner::Tone::Notice: break;
    }
    return {colors().accent, colors().accentWash};
}

} // namespace

Banner::Banner(const QString& name)
    : m_row(new QHBoxLayout(this)), m_title(viewers::plainLabel()), m_text(viewers::plainLabel()),
      m_activity(new QProgressBar) {
    setObjectName(name);
    setMinimumHeight(42);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_title->setFont(viewers::textFont(14, QFont::Bold));
    m_text->setWordWrap(true);
    m_text->setMinimumWidth(200);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_activity->setRange(0, 0);
    m_activity->setFixedSize(120, 10);
    m_activity->setTextVisible(false);
    m_row->setContentsMargins(12, 6, 10, 6);
    m_row->setSpacing(10);
    m_row->addWidget(m_title);
    m_row->addWidget(m_text, 1);
    m_row->addWidget(m_activity);
    m_detailsButton = addButton("showDetails", "Details", [this] { showDetails(); });
    hide();
}

void Banner::present(const Message& message) {
    if (styleSheet().isEmpty() || message.tone != m_message.tone) {
        const auto [ink, background] = colorsOf(message.tone);
        setStyleSheet(
            QString("#%1 { background: %2; border-left: 4px solid %3; border-bottom: 1px solid %4; }")
                .arg(objectName(), background.name(), ink.name(), background.darker(110).name()));
        m_title->setStyleSheet("QLabel { color: " + ink.name() + "; }");
    }
    m_message = message;
    const bool isCut = message.text.size() > kMaxTextLength;
    if (isCut && message.details.isEmpty())
        m_message.details = message.text;
    m_title->setText(message.title);
    m_text->setText(isCut ? message.text.left(kMaxTextLength) + "…" : message.text);
    m_activity->setVisible(message.tone == Tone::Busy);
    m_detailsButton->setVisible(!m_message.details.isEmpty());
    show();
}

QPushButton* Banner::addButton(const QString& name, const QString& text,
                               const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    connect(button, &QPushButton::clicked, this, action);
    m_row->addWidget(button);
    return button;
}

void Banner::showDetails() {
    auto* text = new QPlainTextEdit(m_message.details);
    text->setReadOnly(true);
    text->setFont(viewers::codeFont(12));
    auto* dialog = new QDialog(window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(m_message.title);
    dialog->setLayout(new QVBoxLayout);
    dialog->layout()->addWidget(text);
    dialog->resize(860, 420);
    dialog->show();
}

} // namespace fxsleuth::app
