#include "app/window/find/tracer.h"

#include "app/window/workbench/banner.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QPushButton>

namespace fxsleuth::app {

using viewers::kWholeCone;
using viewers::TraceDirection;

Tracer::Tracer(Workbench& workbench) : m_workbench(workbench), m_banner(new Banner("trace")) {
    m_further = m_banner->addButton("traceFurther", "One step further", [this] {
        if (m_steps != kWholeCone)
            start(m_from, m_direction, m_steps + 1);
    });
    m_wholeCone = m_banner->addButton("traceAllTheWay", "All the way",
                                      [this] { start(m_from, m_direction, kWholeCone); });
    m_select = m_banner->addButton("selectTraced", "Select them",
                                   [this] { m_workbench.selection().select(m_trace.found, this); });
    m_banner->addButton("closeTrace", "End trace", [this] { end(); });
    workbench.addBanner(m_banner);

    const auto add = [this](const QString& name, const QString& text, const char* keys,
                            const std::function<void()>& act) {
        m_workbench.addAction(
            Workbench::Menu::Go,
            {.name = name,
             .text = text,
             .shortcut = {keys},
             .isEnabled = [this] { return m_model && !m_workbench.selection().selected().empty(); },
             .actsOnSelection = true},
            act);
    };
    add("traceProducers", "Trace &producers", "Ctrl+[", [this] { traceStep(TraceDirection::Producers); });
    add("traceConsumers", "Trace &consumers", "Ctrl+]", [this] { traceStep(TraceDirection::Consumers); });
    add("traceAllProducers", "Trace to the &inputs", "Ctrl+{",
        [this] { start(m_workbench.selection().selected(), TraceDirection::Producers, kWholeCone); });
    add("traceAllConsumers", "Trace to the &outputs", "Ctrl+}",
        [this] { start(m_workbench.selection().selected(), TraceDirection::Consumers, kWholeCone); });
    workbench.addAction(Workbench::Menu::Go,
                        {.name = "endTrace",
                         .text = "&End trace",
                         .shortcut = {"Ctrl+\\"},
                         .isEnabled = [this] { return !m_from.empty(); }},
                        [this] { end(); });
}

void Tracer::setModel(std::shared_ptr<const viewers::IndexedGraph> model) {
    m_model = std::move(model);
    end();
}

void Tracer::traceStep(TraceDirection direction) {
    const viewers::OriginSet& selected = m_workbench.selection().selected();
    const bool isOn = m_from == selected && m_direction == direction && m_steps != kWholeCone;
    start(selected, direction, isOn ? m_steps + 1 : 1);
}

void Tracer::start(viewers::OriginSet from, TraceDirection direction, int steps) {
    m_from = from;
    m_direction = direction;
    m_steps = steps;
    m_job.start(
        [this, model = m_model, from = std::move(from), direction, steps](const auto& /*job*/) {
            return [this, found = viewers::trace(*model, from, direction, steps)]() mutable {
                present(std::move(found));
            };
        },
        [this](const QString& cause) {
            end();
            Q_EMIT m_workbench.session().failed("Cannot trace", cause);
        });
    m_workbench.refreshActions();
}

void Tracer::present(viewers::Trace trace) {
    m_trace = std::move(trace);
    const bool isUpstream = m_direction == TraceDirection::Producers;
    const std::string subject = m_from.size() == 1 ? *m_from.begin() : countOf(m_from.size(), "node");
    const std::string reach = m_trace.isComplete ? "all the way"
                              : m_steps == 1     ? "one step away"
                                                 : fmt::format("within {} steps", m_steps);
    const std::string text =
        m_trace.found.empty()
            ? fmt::format("Nothing {} {}.", isUpstream ? "but weights and constants feeds" : "reads", subject)
            : fmt::format("{} of {}, {}. The rest is dimmed.",
                          countOf(m_trace.found.size(), isUpstream ? "producer" : "consumer"), subject,
                          reach);
    m_further->setEnabled(!m_trace.isComplete);
    m_wholeCone->setEnabled(!m_trace.isComplete);
    m_select->setEnabled(!m_trace.found.empty());
    m_banner->present({.title = "Trace", .text = viewers::displayText(text)});
    viewers::OriginSet lit = m_trace.found;
    lit.insert(m_from.begin(), m_from.end());
    m_workbench.selection().mark(&viewers::Marks::traced, std::move(lit));
}

void Tracer::end() {
    m_job.drop();
    m_from.clear();
    m_trace = {};
    m_banner->hide();
    if (m_workbench.selection().marks().traced)
        m_workbench.selection().mark(&viewers::Marks::traced, std::nullopt);
    m_workbench.refreshActions();
}

} // namespace fxsleuth::app
