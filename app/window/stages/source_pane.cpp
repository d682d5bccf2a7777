#include "app/window/stages/source_pane.h"

#include "app/window/workbench/check_message.h"
#include "core/converter/registry.h"
#include "viewers/stages/summary_strip.h"
#include "viewers/theme.h"

#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

constexpr int kMaxTitleWidth = 160;

} // namespace

SourcePane::SourcePane(const QString& name, Session& session, viewers::SelectionModel& selection,
                       Conversions& conversions)
    : m_session(session), m_conversions(conversions),
      m_title(viewers::makePaneButton("source", {}, "Show the model, or the stages of a converter")),
      m_verdict(new Banner(name + "Verdict")),
      m_stop(m_verdict->addButton("stopPane", "Stop", [this] { m_conversions.stop(m_source.converter); })),
      m_checkAgain(m_verdict->addButton("checkPaneAgain", "Check again",
                                        [this] { m_conversions.restart(m_source.converter); })),
      m_pane(new viewers::StagePane(selection, m_title, m_verdict)) {
    m_pane->setObjectName(name);
    m_verdict->makeCompact();
    m_title->setFont(viewers::textFont(13, QFont::Bold));
    auto* menu = new QMenu(m_title);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillMenu(*menu); });
    m_title->setMenu(menu);
}

void SourcePane::setChoice(const PaneChoice& choice) {
    m_source = choice.source;
    m_pane->setLook(choice.look);
}

QString SourcePane::titleOf(const PaneSource& source) const {
    const Document& document = *m_session.shown();
    if (document.artifact)
        return source.isModel ? "Artifact" : "Sections";
    if (source.isModel)
        return "Model";
    const fs::path name = !source.converter.empty() ? fs::path(source.converter)
                          : !document.comparedArtifact.empty()
                              ? document.comparedArtifact
                              : fs::path(m_session.settings().converter.name);
    return m_title->fontMetrics()
        .elidedText(viewers::displayText(name.filename().string()), Qt::ElideMiddle, kMaxTitleWidth)
        .replace('&', "&&");
}

void SourcePane::fillMenu(QMenu& menu) {
    menu.clear();
    const PaneSource current{
        m_source.isModel, m_conversions.sideCheckOf(m_source.converter) != nullptr ? m_source.converter : ""};
    const auto add = [&](const PaneSource& source) {
        QAction* action = menu.addAction(titleOf(source));
        action->setCheckable(true);
        action->setChecked(source == current);
        connect(action, &QAction::triggered, this, [this, source] {
            m_source = source;
            Q_EMIT sourceChosen();
        });
    };
    add({.isModel = true});
    add({});
    if (!m_session.hasModel())
        return;
    menu.addSeparator();
    menu.addAction("Also convert with")->setEnabled(false);
    for (const std::string& converter : converterNames()) {
        if (!m_conversions.isOfSession(converter))
            add({.converter = converter});
    }
}

void SourcePane::refresh() {
    m_title->setText(titleOf(m_source) + " ▾");
    m_pane->setSeries(m_source.isModel ? m_conversions.modelAlone()
                                       : m_conversions.seriesOf(m_source.converter));
    const Document* check = m_source.isModel ? nullptr : m_conversions.sideCheckOf(m_source.converter);
    if (check == nullptr) {
        m_verdict->hide();
        return;
    }
    m_verdict->present(describeCheck(*check, m_source.converter));
    m_stop->setVisible(m_verdict->message().tone == Banner::Tone::Busy);
    m_checkAgain->setVisible(!check->problem.isEmpty());
}

} // namespace fxsleuth::app
