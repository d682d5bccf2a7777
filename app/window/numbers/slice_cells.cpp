#include "app/window/numbers/slice_cells.h"

#include "core/tensor/pieces.h"
#include "viewers/plot/chart.h"
#include "viewers/theme.h"

#include <cmath>

namespace fxsleuth::app {
namespace {

using viewers::colors;

/// Qt's headers take time and memory for each section, so a longer axis shows the part around the index.
constexpr int64_t kPage = 20'000;
constexpr int kCellDigits = 4;

QString formatParts(const std::vector<double>& parts, int digits) {
    QString real = viewers::formatNumber(parts.front(), digits);
    if (parts.size() == 1)
        return real;
    return real + (parts[1] < 0 ? "" : "+") + viewers::formatNumber(parts[1], digits) + "i";
}

/// Integers do not go through doubles, which would round the largest.
QString formatElement(const Tensor& element, int digits) {
    if (!isDiscrete(element.dtype()))
        return formatParts(element.toDoubles(), digits);
    const int64_t value = element.toInts().front();
    if (element.dtype() == DType::Bool)
        return value != 0 ? "true" : "false";
    return element.dtype() == DType::UInt64 ? QString::number(static_cast<quint64>(value))
                                            : QString::number(value);
}

} // namespace

int SliceCells::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : lengthOf(rowAxis);
}

int SliceCells::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : lengthOf(columnAxis);
}

QVariant SliceCells::headerData(int section, Qt::Orientation orientation, int role) const {
    const int axis = orientation == Qt::Horizontal ? columnAxis : rowAxis;
    if (role == Qt::TextAlignmentRole)
        return int(Qt::AlignRight | Qt::AlignVCenter);
    return role == Qt::DisplayRole && axis != kNoAxis ? QString::number(startOf(axis) + section) : QVariant();
}

QVariant SliceCells::data(const QModelIndex& cell, int role) const {
    switch (role) {
    case Qt::DisplayRole: return textAt(indexOf(cell), side, kCellDigits);
    case Qt::ToolTipRole: return toolTipAt(indexOf(cell));
    case Qt::TextAlignmentRole: return int(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::BackgroundRole: return shadeAt(indexOf(cell));
    default: return {};
    }
}

const Tensor& SliceCells::tensorOf(int which) const {
    return which == ConvertedSide ? *values.converted : values.reference;
}

Shape SliceCells::indexOf(const QModelIndex& cell) const {
    Shape at = current;
    for (const auto& [axis, step] : {std::pair(rowAxis, cell.row()), std::pair(columnAxis, cell.column())}) {
        if (axis != kNoAxis)
            at[axis] = startOf(axis) + step;
    }
    return at;
}

QModelIndex SliceCells::currentCell() const {
    return index(rowAxis == kNoAxis ? 0 : current[rowAxis] % kPage,
                 columnAxis == kNoAxis ? 0 : current[columnAxis] % kPage);
}

void SliceCells::change(const std::function<void()>& edit) {
    beginResetModel();
    edit();
    endResetModel();
}

int64_t SliceCells::startOf(int axis) const {
    return current[axis] / kPage * kPage;
}

int SliceCells::lengthOf(int axis) const {
    if (tensorOf(side).count() == 0)
        return 0;
    return axis == kNoAxis ? 1 : std::min(kPage, shape()[axis] - startOf(axis));
}

std::vector<double> SliceCells::partsAt(const Shape& at, int which) const {
    std::vector<double> parts = viewAt(tensorOf(which), at).toDoubles();
    if (which == DifferenceSide)
        std::ranges::transform(parts, partsAt(at, ConvertedSide), parts.begin(), differenceOf);
    return parts;
}

QString SliceCells::textAt(const Shape& at, int which, int digits) const {
    return which == DifferenceSide ? formatParts(partsAt(at, which), digits)
                                   : formatElement(viewAt(tensorOf(which), at), digits);
}

QString SliceCells::toolTipAt(const Shape& at) const {
    const DType dtype = tensorOf(side).dtype();
    const int digits = dtype == DType::Float64 || dtype == DType::Complex128 ? 17 : 9;
    const QString place = QString::fromStdString(formatShape(at));
    if (!values.isComparable())
        return place + "\n" + textAt(at, side, digits);
    return QString("%1\nReference: %2\nConverted: %3\nDifference: %4")
        .arg(place, textAt(at, ReferenceSide, digits), textAt(at, ConvertedSide, digits),
             textAt(at, DifferenceSide, kCellDigits));
}

QVariant SliceCells::shadeAt(const Shape& at) const {
    const std::vector<double> parts = partsAt(at, side);
    const double value = parts.size() == 1 ? parts[0] : std::hypot(parts[0], parts[1]);
    if (!std::isfinite(value))
        return viewers::blend(colors().warningWash, colors().warning, 0.25);
    const double scale = !summary                 ? 0
                         : side != DifferenceSide ? summary->scale
                         : summary->error         ? summary->error->largestAbsolute
                                                  : 0;
    if (scale == 0)
        return {};
    // Light enough for the text to stay readable.
    return viewers::blend(colors().paper, value < 0 ? colors().accent : colors().failure,
                          0.45 * std::min(std::abs(value) / scale, 1.0));
}

} // namespace fxsleuth::app
