#include "app/window/banner_stack.h"

#include "app/window/banner.h"
#include "app/window/session.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QPushButton>
#include <fmt/ranges.h>

namespace fxsleuth::app {
namespace {

using Tone = Banner::Tone;
using viewers::displayText;

constexpr size_t kMaxNamedOperators = 4;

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

Banner::Message describeCheck(const Session& session) {
    const Document& document = *session.shown();
    if (document.artifact) {
        return {Tone::Notice, displayText(fmt::format("{} artifact", nameOf(document.artifact->format))),
                "To check its outputs, open the .pt2 that it came from and press Compare."};
    }
    const std::string compared = document.comparedArtifact.filename().string();
    const std::string& converter = compared.empty() ? session.settings().converter.name : compared;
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

Banner::Message describeProgress(const Session& session) {
    const minifier::Progress& progress = session.progress();
    const QString title = session.isCancelling() ? "Stopping" : "Minifying";
    if (progress.best.empty())
        return {Tone::Busy, title, "Trying the whole model"};
    return {Tone::Busy, title,
            displayText(fmt::format("Down to {} of {} after trial {} ({})", progress.best.size(),
                                    countOf(progress.modelSize, "node"), progress.trial, progress.pass))};
}

Banner::Message describeResult(const minifier::HuntResult& result) {
    const minifier::Culprit& culprit = result.culprits.front();
    std::string text = fmt::format("{} of {}", culprit.nodes.size(), countOf(result.modelSize, "node"));
    if (culprit.ops.size() <= kMaxNamedOperators)
        text += fmt::format(" ({})", fmt::join(culprit.ops, ", "));
    text += fmt::format(" after {}, judged by {}", countOf(result.trials, "trial"), result.judge);
    if (!result.note.empty())
        text += "; " + result.note;
    for (const std::string& warning : result.warnings)
        text += "; " + warning;
    if (culprit.findings.passingVariant)
        text += ". The nearest variant that passes: " + culprit.findings.passingVariant->change;
    return {Tone::Notice, result.wasCancelled ? "Best so far" : "Minified", displayText(text)};
}

} // namespace

BannerStack::BannerStack(Session& session)
    : m_session(session), m_message(new Banner("message")), m_minify(new Banner("minifyStatus")),
      m_verdict(new Banner("verdict")), m_warnings(new Banner("warnings")),
      m_dismiss(m_message->addButton("dismiss", "Dismiss", [this] { m_message->hide(); })),
      m_cancel(m_minify->addButton("cancel", "Cancel", [this] { m_session.cancelMinify(); })),
      m_showWhole(m_minify->addButton("showWhole", "Back to the whole model",
                                      [this] { m_session.showCulprit(false); })),
      m_showCulprit(
          m_minify->addButton("showCulprit", "Show the result", [this] { m_session.showCulprit(true); })),
      m_export(m_minify->addButton("export", "Export repro…", [this] { Q_EMIT exportRequested(); })),
      m_stop(m_verdict->addButton("stop", "Stop", [this] { m_session.stopCheck(); })),
      m_checkAgain(m_verdict->addButton("checkAgain", "Check again", [this] { m_session.check(); })),
      m_convertInstead(
          m_verdict->addButton("convertInstead", "Convert instead", [this] { m_session.compareWith({}); })) {
    m_cancel->setToolTip("Stop, and keep the smallest failing subgraph so far");
    m_export->setProperty("primary", true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (Banner* banner : {m_message, m_minify, m_verdict, m_warnings})
        column->addWidget(banner);

    connect(&session, &Session::stateChanged, this, &BannerStack::refresh);
    connect(&session, &Session::fileOpened, m_message, &QWidget::hide);
    connect(&session, &Session::noticed, this, [this](const QString& title, const QString& text) {
        m_message->present({Tone::Notice, title, text});
    });
    connect(&session, &Session::failed, this, [this](const QString& title, const QString& cause) {
        m_message->present({Tone::Failure, title, cause});
    });
}

void BannerStack::refresh() {
    refreshMessage();
    refreshMinify();
    const Document* document = m_session.shown();
    if (document == nullptr)
        return;
    m_verdict->present(describeCheck(m_session));
    m_stop->setVisible(m_verdict->message().tone == Tone::Busy);
    m_convertInstead->setVisible(!document->comparedArtifact.empty());
    m_checkAgain->setVisible(!document->problem.isEmpty());

    const QStringList warnings = warningsOf(*document);
    if (warnings.isEmpty())
        m_warnings->hide();
    else
        m_warnings->present({Tone::Warning, displayText(countOf(warnings.size(), "warning")),
                             warnings.front(), warnings.size() > 1 ? warnings.join('\n') : ""});
}

void BannerStack::refreshMessage() {
    // What an earlier attempt had to say is out of date once the next one starts.
    if (!std::exchange(m_wasMinifying, m_session.isMinifying()) && m_session.isMinifying())
        m_message->hide();
    if (!m_session.opening().empty())
        m_message->present({Tone::Busy, "Opening", displayText(m_session.opening().filename().string())});
    m_dismiss->setVisible(m_session.opening().empty());
}

void BannerStack::refreshMinify() {
    const bool showsResult = !m_session.isMinifying() && m_session.result() != nullptr;
    m_cancel->setVisible(m_session.isMinifying());
    m_cancel->setEnabled(!m_session.isCancelling());
    m_showWhole->setVisible(showsResult && m_session.showsCulprit());
    m_showCulprit->setVisible(showsResult && !m_session.showsCulprit());
    m_export->setVisible(showsResult);
    m_export->setEnabled(!m_session.isExporting());
    if (m_session.isMinifying())
        m_minify->present(describeProgress(m_session));
    else if (showsResult)
        m_minify->present(describeResult(*m_session.result()));
    else
        m_minify->hide();
}

} // namespace fxsleuth::app
