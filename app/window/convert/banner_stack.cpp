#include "app/window/convert/banner_stack.h"

#include "app/window/workbench/session.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

using Tone = Banner::Tone;
using viewers::displayText;

QString titleOf(Failure::Kind kind) {
    switch (kind) {
    case Failure::Kind::Convert: return "Does not convert";
    case Failure::Kind::Run: return "Does not run";
    case Failure::Kind::Mismatch: break;
    }
    return "Outputs differ";
}

std::string describeLadder(const Verdict& verdict) {
    if (verdict.ladder.empty())
        return {};
    std::string text = "Ladder\n";
    for (const Verdict::Step& step : verdict.ladder) {
        text += step.failure ? fmt::format("  broken  {}: {}\n", printable(step.name),
                                           printable(firstLine(step.failure->message)))
                             : fmt::format("  right   {}\n", printable(step.name));
    }
    return text + "\n";
}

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

Banner::Message describeCheck(const Document& document, const std::string& converterName) {
    if (document.artifact) {
        return {Tone::Notice, displayText(fmt::format("{} artifact", nameOf(document.artifact->format))),
                "To check its outputs, open the .pt2 that it came from and press Compare."};
    }
    const std::string compared = document.comparedArtifact.filename().string();
    const std::string& converter = compared.empty() ? converterName : compared;
    if (!document.problem.isEmpty())
        return {Tone::Warning, "No verdict", displayText(converter + ": ") + document.problem};
    if (!document.verdict) {
        const std::string step = document.step.empty() ? "starting" : document.step;
        return {Tone::Busy, document.conversion ? "Checking" : "Converting",
                displayText(converter + ": " + step)};
    }
    const QString summary =
        displayText((compared.empty() ? "" : compared + " with ") + document.verdict->summary());
    const std::optional<Failure>& failure = document.verdict->failure;
    if (!failure && document.model && !document.model->program().exampleInputs) {
        return {Tone::Warning, "Converts",
                displayText(converter) + ": converted, but not run, as the file has no example inputs; "
                                         "start fxsleuth with --inputs IN.npz to compare outputs"};
    }
    if (!failure)
        return {Tone::Success, "Passes", summary};
    const std::string ladder = describeLadder(*document.verdict);
    const bool hasMore =
        !ladder.empty() || !failure->log.empty() || failure->message.find('\n') != std::string::npos;
    return {Tone::Failure, titleOf(failure->kind),
            ladder.empty() ? summary : summary + "\n" + displayText(document.verdict->blame()),
            hasMore ? QString::fromStdString(ladder + failure->message + "\n\n" + failure->log) : ""};
}

BannerStack::BannerStack(Session& session)
    : m_session(session), m_message(new Banner("message")), m_verdict(new Banner("verdict")),
      m_warnings(new Banner("warnings")),
      m_dismiss(m_message->addButton("dismiss", "Dismiss", [this] { m_message->hide(); })),
      m_cancel(m_message->addButton("cancelActivity", "Cancel",
                                    [this] {
                                        m_session.stopOpening();
                                        Q_EMIT cancelRequested();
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

void BannerStack::showActivity(const QString& title) {
    showMessage(Tone::Busy, title, {});
    m_message->setVisible(!title.isEmpty());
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
