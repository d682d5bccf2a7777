#include "app/window/workbench/banner.h"

#include "viewers/elision.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QStyle>

namespace fxsleuth::app {
namespace {

constexpr qsizetype kMaxTextLength = 400;

/// The tone's name in the style sheet, and the ink of its title.
std::pair<const char*, viewers::Ink> lookOf(Banner::Tone tone) {
    switch (tone) {
    case Banner::Tone::Success: return {"success", viewers::Ink::Success};
    case Banner::Tone::Warning: return {"warning", viewers::Ink::Warning};
    case Banner::Tone::Failure: return {"failure", viewers::Ink::Failure};
    case Banner::Tone::Busy:
    case Banner::Tone::Notice: break;
    }
    return {"accent", viewers::Ink::Accent};
}

} // namespace

Banner::Banner(const QString& name)
    : m_row(new QHBoxLayout(this)), m_title(viewers::plainLabel()), m_text(viewers::plainLabel()),
      m_activity(new QProgressBar) {
    setObjectName(name);
    setMinimumHeight(36);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_title->setFont(viewers::textFont(14, QFont::Bold));
    m_text->setWordWrap(true);
    m_text->setMinimumWidth(200);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_activity->setRange(0, 0);
    m_activity->setFixedSize(120, 10);
    m_activity->setTextVisible(false);
    m_row->setContentsMargins(12, 4, 10, 4);
    m_row->setSpacing(10);
    m_row->addWidget(m_title);
    m_row->addWidget(m_text, 1);
    m_row->addWidget(m_activity);
    m_detailsButton = addButton("showDetails", "Details", [this] { showDetails(); });
    hide();
}

void Banner::makeCompact() {
    setMinimumHeight(30);
    m_row->setContentsMargins(10, 1, 6, 1);
    m_title->setFont(viewers::textFont(13, QFont::Bold));
    m_text->setWordWrap(false);
    m_text->setMinimumWidth(1);
    viewers::elideWhenShort(*m_text);
    m_activity->setFixedWidth(60);
}

void Banner::present(const Message& message) {
    if (const auto [tone, ink] = lookOf(message.tone); property("tone") != tone) {
        setProperty("tone", tone);
        style()->polish(this);
        viewers::setInk(*m_title, ink);
    }
    m_message = message;
    const bool isCut = message.text.size() > kMaxTextLength;
    if (isCut && message.details.isEmpty())
        m_message.details = message.text;
    m_title->setText(message.title);
    m_text->setText(isCut ? message.text.left(kMaxTextLength) + "…" : message.text);
    if (!m_text->wordWrap()) {
        m_text->setToolTip(viewers::plainToolTip(m_text->text()));
        m_text->setText(m_text->text().section('\n', 0, 0));
    }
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
