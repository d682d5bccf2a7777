#include "app/window/numbers/tensor_view.h"

#include "app/window/numbers/panel_parts.h"
#include "app/window/numbers/slice_view.h"
#include "app/window/numbers/summary_views.h"

#include <QBoxLayout>

namespace fxsleuth::app {

TensorView::TensorView()
    : m_statistics(new StatisticsTable), m_histogram(new Histogram), m_slice(new SliceView) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(sideBySide({{m_statistics, 290}, {m_histogram, 340}, {m_slice, 730}}));
}

void TensorView::setValues(const std::optional<TensorPair>& values, const QString& firstSide) {
    m_job.drop();
    m_values = values;
    m_firstSide = firstSide;
    m_slice->setValues(m_values.value_or(TensorPair()));
    showSummary(nullptr);
    if (m_values)
        startReading();
}

void TensorView::startReading() {
    m_percent = 0;
    m_job.start(
        [this, values = *m_values](const viewers::BackgroundJob::Context& job) {
            int told = 0;
            const auto onProgress = [&](double share) {
                throwIfCancelled(job.stop);
                if (const int percent = static_cast<int>(share * 20) * 5;
                    std::exchange(told, percent) != percent)
                    job.post([this, percent] {
                        m_percent = percent;
                        Q_EMIT progressed();
                    });
            };
            return [this, summary = std::make_shared<const TensorSummary>(summarise(values, onProgress))] {
                showSummary(summary);
                Q_EMIT progressed();
            };
        },
        [this](const QString& message) {
            Q_EMIT failed(message);
            Q_EMIT progressed();
        });
}

void TensorView::showSummary(const std::shared_ptr<const TensorSummary>& summary) {
    m_summary = summary;
    m_statistics->setSummary(summary.get(), m_firstSide);
    m_histogram->setSummary(summary, m_firstSide);
    m_slice->setSummary(summary);
}

} // namespace fxsleuth::app
