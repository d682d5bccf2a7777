#pragma once

#include "viewers/origins.h"

#include <QObject>

namespace fxsleuth::viewers {

/// What the views share. They read it, change it and listen to it, and never call each other.
class SelectionModel : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const OriginSet& selected() const { return m_selected; }
    /// The nodes that a failure names.
    const OriginSet& blamed() const { return m_blamed; }

    /// `source` is the view that the user acted in. It stays where it is; the others reveal the selection.
    void select(OriginSet origins, const QObject* source = nullptr) {
        m_selected = std::move(origins);
        Q_EMIT selectionChanged(source);
    }
    void blame(OriginSet origins) {
        m_blamed = std::move(origins);
        Q_EMIT blameChanged();
    }

Q_SIGNALS:
    void selectionChanged(const QObject* source);
    void blameChanged();

private:
    OriginSet m_selected;
    OriginSet m_blamed;
};

} // namespace fxsleuth::viewers
