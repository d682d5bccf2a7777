#pragma once

#include "app/window/numbers/measurement.h"

#include <QTableView>

namespace fxsleuth::app {

/// A row for each measured value. A click on a heading sorts them.
class ErrorTable : public QTableView {
public:
    enum Column {
        Order,
        Value,
        Operator,
        Own,
        Inherited,
        Judgement,
        NonFinite,
        Largest,
        Sqnr,
        Cosine,
        Columns
    };

    /// Rows go by their place in the measurement, however they are sorted.
    explicit ErrorTable(std::function<void(size_t row)> onPicked);

    void setMeasurement(std::shared_ptr<const Measurement> measurement);
    /// The rows are in order.
    void highlight(std::vector<size_t> rows);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    class Rows;

    void selectHighlighted();

    std::function<void(size_t)> m_onPicked;
    Rows* m_rows;
    bool m_isFollowing = false;
};

} // namespace fxsleuth::app
