#include "app/window/numbers/slice_view.h"

#include "app/window/numbers/panel_parts.h"
#include "app/window/numbers/slice_cells.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTableView>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

constexpr int kNoAxis = SliceCells::kNoAxis;
constexpr int kCellWidth = 76;

} // namespace

SliceView::SliceView()
    : m_cells(new SliceCells(this)), m_table(new QTableView), m_side(new QComboBox), m_rowAxis(new QComboBox),
      m_columnAxis(new QComboBox), m_indexLabel(viewers::plainLabel("Index", viewers::Ink::Muted)),
      m_indexRow(new QHBoxLayout), m_worst(new QToolButton) {
    const auto name = [](QWidget* widget, const char* objectName, const char* meaning) {
        widget->setObjectName(objectName);
        widget->setAccessibleName(meaning);
        widget->setToolTip(meaning);
    };
    name(m_side, "sliceSide", "Whose values to show");
    name(m_rowAxis, "sliceRows", "The axis that runs down the table");
    name(m_columnAxis, "sliceColumns", "The axis that runs across the table");
    name(m_worst, "worstElement",
         "Go to the element that differs most, or with nothing to compare to the largest");
    m_table->setObjectName("slice");
    m_table->setAccessibleName("Values");
    m_table->setModel(m_cells);
    makeCompact(*m_table);
    // A number whose start is scrolled away reads as another.
    m_table->setHorizontalScrollMode(QTableView::ScrollPerItem);

    auto* controls = new QWidget;
    controls->setFont(viewers::textFont(12));
    controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins(6, 2, 6, 2);
    row->setSpacing(4);
    for (QComboBox* box : {m_side, m_rowAxis, m_columnAxis}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        row->addWidget(box);
    }
    row->addSpacing(4);
    row->addWidget(m_indexLabel);
    row->addLayout(m_indexRow);
    row->addStretch();
    row->addWidget(m_worst);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(controls);
    column->addWidget(m_table, 1);
    m_table->setMinimumHeight(40);

    connect(m_side, &QComboBox::currentIndexChanged, this, [this](int side) {
        if (m_isUpdating)
            return;
        m_wantedSide = side;
        setValues(TensorPair(m_cells->values));
    });
    connect(m_rowAxis, &QComboBox::currentIndexChanged, this,
            [this] { chooseAxes(m_rowAxis, m_columnAxis, m_cells->rowAxis, m_cells->columnAxis); });
    connect(m_columnAxis, &QComboBox::currentIndexChanged, this,
            [this] { chooseAxes(m_columnAxis, m_rowAxis, m_cells->columnAxis, m_cells->rowAxis); });
    connect(m_worst, &QToolButton::clicked, this, [this] {
        if (!m_cells->values.isComparable())
            m_side->setCurrentIndex(SliceCells::ReferenceSide);
        moveTo(*m_cells->summary->worst);
        m_table->scrollTo(m_cells->currentCell(), QTableView::PositionAtCenter);
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& cell) {
                if (m_isUpdating || !cell.isValid())
                    return;
                m_cells->current = m_cells->indexOf(cell);
                showIndex();
            });
}

void SliceView::setValues(const TensorPair& values) {
    const QScopedValueRollback updating(m_isUpdating, true);
    m_side->clear();
    m_side->addItems(QStringList{"Reference", "Converted", "Difference"}.first(values.isComparable() ? 3
                                                                               : values.converted    ? 2
                                                                                                     : 1));
    m_side->setCurrentIndex(m_wantedSide < m_side->count() ? m_wantedSide : SliceCells::ReferenceSide);
    m_side->setVisible(values.converted.has_value());
    m_worst->setText(values.isComparable() ? "Worst element" : "Largest element");
    m_cells->change([&, before = m_cells->shape()] {
        m_cells->values = values;
        m_cells->side = m_side->currentIndex();
        if (m_cells->shape() != before)
            resetAxes();
    });
    m_table->horizontalHeader()->setDefaultSectionSize(kCellWidth *
                                                       (isComplex(values.reference.dtype()) ? 2 : 1));
    moveTo(m_cells->current);
}

void SliceView::setSummary(std::shared_ptr<const TensorSummary> summary) {
    m_worst->setEnabled(summary && summary->worst);
    m_cells->summary = std::move(summary);
    m_table->viewport()->update();
}

void SliceView::resetAxes() {
    const Shape& shape = m_cells->shape();
    const int rank = shape.size();
    m_cells->current.assign(rank, 0);
    // The last two axes, but those of one element last of all.
    std::vector<int> axes;
    for (int axis = rank - 1; axis >= 0; --axis)
        axes.push_back(axis);
    std::ranges::stable_partition(axes, [&](int axis) { return shape[axis] != 1; });
    axes.resize(2, kNoAxis);
    std::tie(m_cells->rowAxis, m_cells->columnAxis) = std::minmax(axes[0], axes[1]);

    for (const auto& [box, title, chosen] : {std::tuple(m_rowAxis, "Rows", m_cells->rowAxis),
                                             std::tuple(m_columnAxis, "Columns", m_cells->columnAxis)}) {
        box->clear();
        for (int axis = 0; axis < rank; ++axis)
            box->addItem(QString("%1: axis %2").arg(title).arg(axis));
        box->setCurrentIndex(chosen);
        box->setVisible(rank > 1);
    }
    m_indexLabel->setVisible(rank > 0);
    qDeleteAll(std::exchange(m_indices, {}));
    for (int axis = 0; axis < rank; ++axis) {
        auto* box = m_indices.emplace_back(new QDoubleSpinBox);
        box->setObjectName(QString("sliceIndex%1").arg(axis));
        box->setAccessibleName(QString("Index along axis %1, of %2").arg(axis).arg(shape[axis]));
        box->setToolTip(box->accessibleName());
        box->setDecimals(0);
        box->setMaximum(std::max<int64_t>(shape[axis] - 1, 0));
        box->setEnabled(shape[axis] > 1);
        box->setKeyboardTracking(false);
        m_indexRow->addWidget(box);
        connect(box, &QDoubleSpinBox::valueChanged, this, [this, axis](double value) {
            if (m_isUpdating)
                return;
            Shape index = m_cells->current;
            index[axis] = static_cast<int64_t>(value);
            moveTo(index);
        });
    }
}

/// Choosing the axis that the other has swaps them.
void SliceView::chooseAxes(QComboBox* changed, QComboBox* other, int& axis, int& otherAxis) {
    if (m_isUpdating)
        return;
    const QScopedValueRollback updating(m_isUpdating, true);
    m_cells->change([&] {
        if (changed->currentIndex() == otherAxis)
            otherAxis = axis;
        axis = changed->currentIndex();
    });
    other->setCurrentIndex(otherAxis);
    moveTo(m_cells->current);
}

void SliceView::moveTo(const Shape& index) {
    const QScopedValueRollback updating(m_isUpdating, true);
    m_cells->change([&] { m_cells->current = index; });
    m_table->doItemsLayout();
    m_table->setCurrentIndex(m_cells->currentCell());
    m_table->scrollTo(m_cells->currentCell());
    showIndex();
}

void SliceView::showIndex() {
    const QScopedValueRollback updating(m_isUpdating, true);
    for (size_t axis = 0; axis < m_indices.size(); ++axis)
        m_indices[axis]->setValue(m_cells->current[axis]);
}

} // namespace fxsleuth::app
