#pragma once

#include "app/window/numbers/tensor_summary.h"
#include "viewers/plot/chart.h"

#include <QTableWidget>

namespace fxsleuth::app {

/// "Largest error 1.9e-2 · relative 1.0e-2 · …", or why the two cannot be compared. Empty for one side alone.
QString describeError(const TensorPair& values, const TensorSummary& summary);

/// The statistics of each side, in a column of its own.
class StatisticsTable : public QTableWidget {
public:
    StatisticsTable();
    /// A null summary leaves the figures empty.
    void setSummary(const TensorSummary* summary, const QString& firstSide);
};

/// The reference as bars, and the converter as a line over them.
class Histogram : public viewers::Chart {
public:
    Histogram();
    void setSummary(std::shared_ptr<const TensorSummary> summary, const QString& firstSide);
    /// Of the bin under the mouse, or else of what the bins leave out.
    QString caption() const override;

protected:
    std::vector<Key> legend() const override;
    void paintData(QPainter& painter) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    size_t binCount() const { return m_summary ? m_summary->reference.histogram.size() : 0; }
    double edgeOf(size_t bin) const;

    std::shared_ptr<const TensorSummary> m_summary;
    QString m_firstSide;
    std::optional<size_t> m_hovered;
};

} // namespace fxsleuth::app
