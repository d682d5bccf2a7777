#pragma once

#include "app/window/numbers/tensor_summary.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QDoubleSpinBox;
class QTableView;
class QToolButton;

namespace fxsleuth::app {

class SliceCells;

/// Two axes of a tensor as a shaded table, which reads only the elements in view.
class SliceView : public QWidget {
public:
    SliceView();

    /// The place and the axes stay if the shape does, so that one element can be followed from node to node.
    void setValues(const TensorPair& values);
    /// It gives the shades their scale. Null until it is known.
    void setSummary(std::shared_ptr<const TensorSummary> summary);

private:
    void resetAxes();
    void chooseAxes(QComboBox* changed, QComboBox* other, int& axis, int& otherAxis);
    void moveTo(const Shape& index);
    void showIndex();

    SliceCells* m_cells;
    QTableView* m_table;
    QComboBox* m_side;
    QComboBox* m_rowAxis;
    QComboBox* m_columnAxis;
    QWidget* m_indexLabel;
    QBoxLayout* m_indexRow;
    /// One for each axis; doubles, since an int cannot count every axis.
    std::vector<QDoubleSpinBox*> m_indices;
    QToolButton* m_worst;
    int m_wantedSide = 0;
    bool m_isUpdating = false;
};

} // namespace fxsleuth::app
