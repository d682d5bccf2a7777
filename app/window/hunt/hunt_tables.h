#pragma once

#include "app/window/hunt/hunt_text.h"
#include "app/window/hunt/trial_chart.h"
#include "core/support/text.h"
#include "viewers/stages/stage_list.h"
#include "viewers/theme.h"

#include <QAbstractTableModel>
#include <QWidget>

namespace fxsleuth::app {

/// Rows that are read from the hunt when they are drawn. Their number lags behind it until `catchUp`.
class HuntTable : public QAbstractTableModel {
public:
    struct Column {
        QString title;
        int width = 0; ///< Zero takes a share of what the others leave.
        Qt::Alignment alignment = Qt::AlignLeft;
    };

    HuntTable(const HuntController& hunt, std::vector<Column> columns, QWidget* parent)
        : QAbstractTableModel(parent), m_hunt(hunt), m_columns(std::move(columns)) {}

    const std::vector<Column>& columns() const { return m_columns; }

    void catchUp() {
        if (available() < m_rowCount)
            clear();
        if (available() == m_rowCount)
            return;
        beginInsertRows({}, m_rowCount, available() - 1);
        m_rowCount = available();
        endInsertRows();
    }

    void clear() {
        beginResetModel();
        m_rowCount = 0;
        endResetModel();
    }

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rowCount; }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
    }

    QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal)
            return {};
        if (role == Qt::TextAlignmentRole)
            return (Qt::AlignVCenter | m_columns[column].alignment).toInt();
        return role == Qt::DisplayRole ? m_columns[column].title : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid() || index.row() >= available())
            return {};
        switch (role) {
        case Qt::DisplayRole: return cells(index.row()).at(index.column());
        case Qt::DecorationRole: return index.column() == 1 ? mark(index.row()) : QVariant();
        case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
        default: return {};
        }
    }

protected:
    virtual int available() const = 0;
    virtual QStringList cells(int row) const = 0;
    virtual QVariant mark(int /*row*/) const { return {}; }

    const HuntController& m_hunt;

private:
    std::vector<Column> m_columns;
    int m_rowCount = 0;
};

class TrialTable : public HuntTable {
public:
    TrialTable(const HuntController& hunt, QWidget* parent)
        : HuntTable(hunt,
                    {{"#", 44, Qt::AlignHCenter},
                     {"Verdict", 124},
                     {"Step"},
                     {"Nodes", 60, Qt::AlignRight},
                     {"Time", 70, Qt::AlignRight}},
                    parent) {}

protected:
    int available() const override { return static_cast<int>(m_hunt.trials().size()); }

    QStringList cells(int row) const override {
        const TrialRecord& trial = m_hunt.trials()[row];
        return {QString::number(row + 1), verdictOf(trial.outcome), viewers::displayText(trial.pass),
                QString::number(trial.size), viewers::formatDuration(trial.duration)};
    }

    QVariant mark(int row) const override {
        return TrialChart::pictureOf(m_hunt.trials()[row].outcome,
                                     static_cast<QWidget*>(QObject::parent())->devicePixelRatioF());
    }
};

class CulpritTable : public HuntTable {
public:
    CulpritTable(const HuntController& hunt, QWidget* parent)
        : HuntTable(hunt,
                    {{"#", 44, Qt::AlignHCenter},
                     {"Operators"},
                     {"Message"},
                     {"Nodes", 56, Qt::AlignRight},
                     {"Places", 56, Qt::AlignRight}},
                    parent) {}

protected:
    int available() const override { return static_cast<int>(m_hunt.culprits().size()); }

    QStringList cells(int row) const override {
        const minifier::Culprit& culprit = m_hunt.culprits()[row];
        return {
            QString::number(row + 1), listOperators(culprit),
            viewers::displayText(firstLine(culprit.failure.message).substr(0, TrialRecord::kMaxMessageSize)),
            QString::number(culprit.nodes.size()), QString::number(culprit.places.size())};
    }
};

} // namespace fxsleuth::app
