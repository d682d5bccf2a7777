#include "app/window/hunt/hunt_feature.h"

#include "app/window/hunt/hunt_controls.h"
#include "app/window/hunt/hunt_panel.h"
#include "app/window/hunt/hunt_store.h"
#include "app/window/hunt/hunt_text.h"

#include <QAction>
#include <QClipboard>
#include <QDockWidget>
#include <QGuiApplication>
#include <QPushButton>
#include <QToolBar>

namespace fxsleuth::app {
namespace {

using viewers::Marks;
using viewers::OriginSet;

const QString kPanelName = "huntPanel";

class HuntFeature : public Feature {
public:
    explicit HuntFeature(Workbench& workbench);

    bool isBusy() const override { return m_hunt.isBusy(); }
    bool hasUnsavedWork() const override { return m_hunt.hasUnsavedWork(); }
    Saver saver() const override { return huntSaver(m_hunt); }
    Loader loader() override { return huntLoader(m_hunt); }

private:
    void addControls();
    void addBanner();
    QPushButton* addButton(const QString& name, QAction* action, std::function<bool()> isShown);
    void refreshBanner();
    void refreshMarks();
    void revealCulprit();

    template <typename Kind>
    void mark(Kind Marks::* kind, std::type_identity_t<Kind> value) {
        if (m_workbench.selection().marks().*kind != value)
            m_workbench.selection().mark(kind, std::move(value));
    }

    Workbench& m_workbench;
    Session& m_session;
    /// Saving tells it what is safe to lose.
    mutable HuntController m_hunt;
    HuntActions m_actions;
    Banner* m_banner = new Banner("minifyStatus");
    std::vector<std::pair<QPushButton*, std::function<bool()>>> m_buttons;
};

HuntFeature::HuntFeature(Workbench& workbench)
    : Feature("hunt"), m_workbench(workbench), m_session(workbench.session()), m_hunt(m_session),
      m_actions(makeHuntActions(workbench, m_hunt)) {
    addControls();
    addBanner();
    auto* panel = new HuntPanel(m_hunt, workbench.selection(), m_actions);
    connect(workbench.addPanel(kPanelName, "Hunt", Workbench::Side::Bottom, panel),
            &QDockWidget::visibilityChanged, this, [panel](bool isInView) { panel->setInView(isInView); });

    connect(&m_hunt, &HuntController::started, this, [this] { m_workbench.showPanel(kPanelName); });
    connect(&m_hunt, &HuntController::trialsReplaced, this, [this] {
        if (!m_hunt.trials().empty())
            m_workbench.showPanel(kPanelName);
    });
    connect(&m_hunt, &HuntController::changed, this, &HuntFeature::refreshMarks);
    connect(&m_hunt, &HuntController::changed, this, &HuntFeature::refreshBanner);
    connect(&m_hunt, &HuntController::culpritFound, this, &HuntFeature::revealCulprit);
    connect(&m_hunt, &HuntController::reportWritten, this, [this](const QString& markdown) {
        QGuiApplication::clipboard()->setText(markdown);
        Q_EMIT m_session.noticed("Copied", "The report is on the clipboard, as Markdown.");
    });
    connect(&m_session, &Session::shownModelChanged, this, [this] {
        refreshMarks();
        refreshBanner();
        if (m_hunt.isReady())
            revealCulprit();
    });
}

void HuntFeature::addControls() {
    auto* controls = new HuntControls(m_session, m_actions.minify);
    QAction* slot = m_workbench.toolBar().addWidget(controls);
    m_workbench.addAction(Workbench::Menu::Hunt,
                          {"showHuntOptions", "Optio&ns…", {}, [this] { return m_session.hasModel(); }},
                          [controls] { controls->showOptions(); });
    connect(&m_session, &Session::fileOpened, this, [this, slot] { slot->setVisible(m_session.hasModel()); });
}

QPushButton* HuntFeature::addButton(const QString& name, QAction* action, std::function<bool()> isShown) {
    QPushButton* button = m_banner->addButton(name, {}, [action] { action->trigger(); });
    const auto follow = [button, action] {
        button->setText(action->iconText());
        button->setToolTip(action->toolTip());
        button->setEnabled(action->isEnabled());
    };
    connect(action, &QAction::changed, button, follow);
    follow();
    m_buttons.emplace_back(button, std::move(isShown));
    return button;
}

void HuntFeature::addBanner() {
    const auto isAbout = [this](HuntTopic topic) {
        return [this, topic] { return topicOf(m_hunt) == topic; };
    };
    const auto addOwn = [this](const QString& name, const QString& text, const std::function<void()>& act,
                               std::function<bool()> isShown) {
        m_buttons.emplace_back(m_banner->addButton(name, text, act), std::move(isShown));
    };
    addButton("pause", m_actions.pause, [this] { return m_hunt.isHunting(); });
    addButton("cancel", m_actions.cancel, isAbout(HuntTopic::Run));
    addOwn(
        "ruleOutTested", "Rule it out", [this] { m_hunt.ruleOut(m_hunt.state().tested); },
        [this] {
            return topicOf(m_hunt) == HuntTopic::Test &&
                   m_hunt.trials().back().outcome == minifier::Outcome::Pass;
        });
    addButton("undim", m_actions.clearDimming,
              [this] { return m_actions.clearDimming->isEnabled() && !m_session.showsSubgraph(); });
    addOwn("dismissTest", "Dismiss", [this] { m_hunt.dismissTest(); }, isAbout(HuntTopic::Test));
    addOwn(
        "showWhole", "Back to the whole model", [this] { m_session.showSubgraph(nullptr); },
        [this] { return m_session.showsSubgraph(); });
    addButton("showCulprit", m_actions.showCulprit,
              [this] { return topicOf(m_hunt) == HuntTopic::Result && !m_session.showsSubgraph(); });
    addButton("copy", m_actions.copyReport, isAbout(HuntTopic::Result));
    addButton("export", m_actions.exportResult, isAbout(HuntTopic::Result))->setProperty("primary", true);
    m_workbench.addBanner(m_banner);
}

void HuntFeature::refreshBanner() {
    if (topicOf(m_hunt) == HuntTopic::Nothing) {
        m_banner->hide();
        return;
    }
    for (const auto& [button, isShown] : m_buttons)
        button->setVisible(isShown());
    m_banner->present(describeHunt(m_hunt));
}

/// A subgraph gets none: all of it is the culprit, and its names need not be the model's.
void HuntFeature::refreshMarks() {
    const bool showsWhole = m_session.hasModel() && !m_session.showsSubgraph();
    const HuntState& state = m_hunt.state();
    OriginSet culprits;
    for (const minifier::Culprit& culprit : m_hunt.culprits()) {
        // What a stopped hunt has not ruled out stays a suspect.
        if (!showsWhole || (!culprit.isFinished && state.suspects))
            continue;
        for (const std::vector<std::string>& place : culprit.places)
            culprits.insert(place.begin(), place.end());
    }
    OriginSet pinned =
        showsWhole && !state.pinned.empty() ? m_hunt.index().originsOf(state.pinned) : OriginSet();
    // A hunt's pins are in each of its culprits, which is nothing against them unless there is no other node.
    const OriginSet kept =
        m_hunt.isHunting() || !state.result
            ? pinned
            : OriginSet(state.result->settings.pinned.begin(), state.result->settings.pinned.end());
    const auto isKept = [&](const std::string& name) { return kept.contains(name); };
    if (!std::ranges::all_of(culprits, isKept))
        std::erase_if(culprits, isKept);
    std::optional<OriginSet> suspects;
    if (showsWhole && state.suspects) {
        suspects = m_hunt.index().originsOf(*state.suspects);
        suspects->insert(pinned.begin(), pinned.end());
        suspects->insert(culprits.begin(), culprits.end());
    }
    mark(&Marks::suspects, std::move(suspects));
    mark(&Marks::pinned, std::move(pinned));
    mark(&Marks::culprits, std::move(culprits));
}

void HuntFeature::revealCulprit() {
    if (m_hunt.culprits().empty())
        return;
    const std::vector<std::string>& nodes = m_hunt.culprits()[m_hunt.currentCulprit()].nodes;
    m_workbench.selection().select({nodes.begin(), nodes.end()}, this);
}

} // namespace

std::unique_ptr<Feature> makeHuntFeature(Workbench& workbench) {
    return std::make_unique<HuntFeature>(workbench);
}

} // namespace fxsleuth::app
