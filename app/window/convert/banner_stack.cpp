#include "app/window/convert/banner_stack.h"

#include "app/window/workbench/check_message.h"
#include "app/window/workbench/session.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

using Tone = Banner::Tone;
using viewers::displayText;

QStringList warningsOf(const Document& document) {
    QStringList warnings;
    for (const std::string& warning : document.warnings)
        warnings += displayText(warning);
    if (document.conversion) {
        for (const std::string& warning : document.conversion->warnings)
            warnings += displayText(warning);
    }
    return warnings;
}

} // namespace

BannerStack::BannerStack(Session& session)
    : m_session(session), m_message(new Banner("message")), m_verdict(new Banner("verdict")),
      m_warnings(new Banner("warnings")),
      m_dismiss(m_message->addButton("dismiss", "Dismiss", [this] { m_message->hide(); })),
      m_cancel(m_message->addButton("cancelOpening", "Cancel",
                                    [this] {
                                        m_session.stopOpening();
                                        m_message->hide();
                                    })),
      m_stop(m_verdict->addButton("stop", "Stop", [this] { m_session.stopCheck(); })),
      m_setUp(m_verdict->addButton("setUp", "Converters…", [this] { Q_EMIT setUpRequested(); })),
      m_checkAgain(m_verdict->addButton("checkAgain", "Check again", [this] { m_session.check(); })),
      m_convertInstead(
          m_verdict->addButton("convertInstead", "Convert instead", [this] { m_session.compareWith({}); })) {
    m_warnings->addButton("dismissWarnings", "Dismiss", [this] {
        m_dismissedWarnings = warningsOf(*m_session.shown());
        refresh();
    });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (Banner* banner : {m_message, m_verdict, m_warnings})
        column->addWidget(banner);

    connect(&session, &Session::stateChanged, this, &BannerStack::refresh);
    connect(&session, &Session::fileOpened, this, [this] {
        m_message->hide();
        m_dismissedWarnings.clear();
    });
    // What an earlier action had to say is out of date once the next one starts.
    connect(&session, &Session::commandStarted, this, [this] {
        if (m_message->message().tone != Tone::Busy)
            m_message->hide();
    });
    connect(&session, &Session::noticed, this,
            [this](const QString& title, const QString& text) { showMessage(Tone::Notice, title, text); });
    connect(&session, &Session::failed, this,
            [this](const QString& title, const QString& cause) { showMessage(Tone::Failure, title, cause); });
}

void BannerStack::showMessage(Tone tone, const QString& title, const QString& text) {
    m_message->present({tone, title, text});
    m_dismiss->setVisible(tone != Tone::Busy);
    m_cancel->setVisible(tone == Tone::Busy);
}

void BannerStack::refresh() {
    if (!m_session.opening().empty())
        showMessage(Tone::Busy, "Opening", displayText(m_session.opening().filename().string()));
    const Document* document = m_session.shown();
    if (document == nullptr)
        return;
    m_verdict->present(describeCheck(*document, m_session.settings().converter.name));
    m_stop->setVisible(m_verdict->message().tone == Tone::Busy);
    m_convertInstead->setVisible(!document->comparedArtifact.empty());
    m_checkAgain->setVisible(!document->problem.isEmpty());
    m_setUp->setVisible(!document->problem.isEmpty() &&
                        m_session.settings().converter.name != ConverterSettings().name);

    const QStringList warnings = warningsOf(*document);
    if (warnings.isEmpty() || warnings == m_dismissedWarnings)
        m_warnings->hide();
    else
        m_warnings->present({Tone::Warning, displayText(countOf(warnings.size(), "warning")),
                             warnings.front(), warnings.size() > 1 ? warnings.join('\n') : ""});
}

} // namespace fxsleuth::app
