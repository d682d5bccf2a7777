#pragma once

#include "app/window/numbers/tensor_summary.h"
#include "viewers/background_job.h"

#include <QWidget>

namespace fxsleuth::app {

class Histogram;
class SliceView;
class StatisticsTable;

/// One tensor's statistics, histogram and slice. It reads the values in the background.
class TensorView : public QWidget {
    Q_OBJECT

public:
    TensorView();

    /// `firstSide` is what to call the reference's side.
    void setValues(const std::optional<TensorPair>& values, const QString& firstSide);
    const std::optional<TensorPair>& values() const { return m_values; }
    /// Null until all values have been read.
    const TensorSummary* summary() const { return m_summary.get(); }
    bool isReading() const { return m_job.isRunning(); }
    int percentRead() const { return m_percent; }
    void stopReading() { m_job.drop(); }

Q_SIGNALS:
    /// The reading has got further, or has ended.
    void progressed();
    void failed(const QString& cause);

private:
    void startReading();
    void showSummary(const std::shared_ptr<const TensorSummary>& summary);

    StatisticsTable* m_statistics;
    Histogram* m_histogram;
    SliceView* m_slice;
    std::optional<TensorPair> m_values;
    QString m_firstSide;
    std::shared_ptr<const TensorSummary> m_summary;
    int m_percent = 0;
    viewers::BackgroundJob m_job;
};

} // namespace fxsleuth::app
