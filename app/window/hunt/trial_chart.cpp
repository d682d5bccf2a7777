#include "app/window/hunt/trial_chart.h"

#include "app/window/hunt/hunt_text.h"
#include "viewers/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace fxsleuth::app {
namespace {

using minifier::Outcome;
using viewers::Chart;
using viewers::colors;

constexpr double kReach = 14;
constexpr size_t kLeastTrialsOnAxis = 5;
constexpr size_t kMostTrialsWithLargeMarks = 80;
constexpr size_t kLargestOnLinearAxis = 40;

Chart::Key keyOf(Outcome outcome) {
    switch (outcome) {
    case Outcome::SameFailure: return {verdictOf(outcome), Chart::Symbol::Dot, colors().failure};
    case Outcome::Pass: return {verdictOf(outcome), Chart::Symbol::Ring, colors().success};
    case Outcome::OtherFailure: return {verdictOf(outcome), Chart::Symbol::Triangle, colors().warning};
    case Outcome::Invalid: break;
    }
    return {verdictOf(outcome), Chart::Symbol::Cross, colors().muted};
}

} // namespace

TrialChart::TrialChart(const HuntController& hunt, std::function<void(int)> choose)
    : m_hunt(hunt), m_choose(std::move(choose)) {
    setObjectName("trialChart");
    setAccessibleName("Nodes in each trial");
}

void TrialChart::refresh() {
    size_t largest = 2;
    for (const TrialRecord& trial : m_hunt.trials())
        largest = std::max(largest, trial.size);
    const auto count = static_cast<double>(std::max(m_hunt.trials().size(), kLeastTrialsOnAxis));
    const bool isLogarithmic = largest > kLargestOnLinearAxis;
    // The margins keep the marks clear of the axis and the legend.
    setAxes({.low = 0.5, .high = count + 0.5, .isWhole = true},
            {.low = isLogarithmic ? 0.6 : 0,
             .high = static_cast<double>(largest) * (isLogarithmic ? 1.4 : 1.08),
             .isLogarithmic = isLogarithmic,
             .isWhole = true});
}

void TrialChart::setCurrent(int trial) {
    m_current = trial;
    update();
}

QPointF TrialChart::markOf(int trial) const {
    return pointOf(trial + 1, std::max(1.0, static_cast<double>(m_hunt.trials()[trial].size)));
}

QPixmap TrialChart::pictureOf(Outcome outcome, qreal pixelRatio) {
    constexpr QSizeF kSize(12, 12);
    QPixmap picture((kSize * pixelRatio).toSize());
    picture.setDevicePixelRatio(pixelRatio);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    const Key key = keyOf(outcome);
    paintSymbol(painter, QRectF({}, kSize).center(), key.symbol, key.color, 3.5);
    return picture;
}

void TrialChart::paintData(QPainter& painter) {
    paintBest(painter);
    const std::span<const TrialRecord> trials = m_hunt.trials();
    const double radius = trials.size() > kMostTrialsWithLargeMarks ? 2 : 3.5;
    // However many trials there are, the marks that can be told apart are few.
    std::set<std::tuple<int, int, Outcome>> taken;
    for (int trial = 0; trial < std::ssize(trials); ++trial) {
        const QPointF centre = markOf(trial);
        if (!taken.emplace(qRound(centre.x() / 2), qRound(centre.y() / 2), trials[trial].outcome).second)
            continue;
        const Key key = keyOf(trials[trial].outcome);
        paintSymbol(painter, centre, key.symbol, key.color, radius);
    }
    if (m_current >= 0 && m_current < std::ssize(trials))
        paintSymbol(painter, markOf(m_current), Symbol::Ring, colors().accent, radius + 3.5);
}

void TrialChart::paintBest(QPainter& painter) const {
    QPolygonF steps;
    const auto flush = [&] { paintLine(painter, std::exchange(steps, {}), colors().faint); };
    int number = 0;
    for (const TrialRecord& trial : m_hunt.trials()) {
        const QPointF point = pointOf(++number, std::max(1.0, static_cast<double>(trial.bestSize)));
        // A larger set belongs to the next hunt, or the next culprit.
        if (trial.bestSize == 0 || (!steps.isEmpty() && point.y() < steps.back().y()))
            flush();
        if (trial.bestSize == 0)
            continue;
        if (!steps.isEmpty())
            steps.append({point.x(), steps.back().y()});
        steps.append(point);
    }
    flush();
}

std::vector<Chart::Key> TrialChart::legend() const {
    std::vector<Key> keys;
    for (const Outcome outcome :
         {Outcome::SameFailure, Outcome::Pass, Outcome::OtherFailure, Outcome::Invalid}) {
        if (std::ranges::find(m_hunt.trials(), outcome, &TrialRecord::outcome) != m_hunt.trials().end())
            keys.push_back(keyOf(outcome));
    }
    if (std::ranges::any_of(m_hunt.trials(), &TrialRecord::bestSize))
        keys.push_back({"Best", Symbol::Line, colors().faint});
    return keys;
}

int TrialChart::trialNear(QPointF point) const {
    int nearest = -1;
    double least = kReach;
    for (int trial = 0; trial < std::ssize(m_hunt.trials()); ++trial) {
        if (const double distance = QLineF(point, markOf(trial)).length(); distance < least) {
            least = distance;
            nearest = trial;
        }
    }
    return nearest;
}

bool TrialChart::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return Chart::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int trial = trialNear(help->pos());
    const QString text = trial < 0 ? "" : describeTrial(m_hunt.trials()[trial], trial + 1, m_hunt).headline;
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : viewers::plainToolTip(text), this);
    return true;
}

void TrialChart::mousePressEvent(QMouseEvent* event) {
    if (const int trial = trialNear(event->position()); trial >= 0)
        m_choose(trial);
}

} // namespace fxsleuth::app
