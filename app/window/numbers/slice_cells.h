#pragma once

#include "app/window/numbers/tensor_summary.h"

#include <QAbstractTableModel>

#include <memory>

namespace fxsleuth::app {

/// The elements along two axes of a tensor, through the current one, with their shades.
class SliceCells : public QAbstractTableModel {
public:
    enum Side { ReferenceSide, ConvertedSide, DifferenceSide };
    static constexpr int kNoAxis = -1;

    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& cell, int role) const override;

    const Shape& shape() const { return tensorOf(side).shape(); }
    Shape indexOf(const QModelIndex& cell) const;
    QModelIndex currentCell() const;
    /// Around any change to the fields.
    void change(const std::function<void()>& edit);

    TensorPair values;
    std::shared_ptr<const TensorSummary> summary;
    int side = ReferenceSide;
    int rowAxis = kNoAxis;
    int columnAxis = 0;
    Shape current{0};

private:
    const Tensor& tensorOf(int which) const;
    int64_t startOf(int axis) const;
    int lengthOf(int axis) const;
    std::vector<double> partsAt(const Shape& at, int which) const;
    QString textAt(const Shape& at, int which, int digits) const;
    QString toolTipAt(const Shape& at) const;
    QVariant shadeAt(const Shape& at) const;
};

} // namespace fxsleuth::app
