#pragma once

#include "app/window/hunt/hunt_controller.h"
#include "viewers/plot/chart.h"

namespace fxsleuth::app {

/// The size of each trial's candidate, marked by its outcome, and a line for the smallest that has failed.
class TrialChart : public viewers::Chart {
public:
    /// `choose` hears of a click on a trial's mark.
    TrialChart(const HuntController& hunt, std::function<void(int trial)> choose);

    void refresh();
    /// Counted from 0, as everywhere here; -1 for none.
    void setCurrent(int trial);
    QPointF markOf(int trial) const;

    /// The same mark, for a list.
    static QPixmap pictureOf(minifier::Outcome outcome, qreal pixelRatio);

protected:
    void paintData(QPainter& painter) override;
    std::vector<Key> legend() const override;
    QString caption() const override { return "Nodes by trial"; }
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    int trialNear(QPointF point) const;
    void paintBest(QPainter& painter) const;

    const HuntController& m_hunt;
    std::function<void(int)> m_choose;
    int m_current = -1;
};

} // namespace fxsleuth::app
