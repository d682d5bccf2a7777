#pragma once

#include "viewers/origins.h"

#include <QObject>

namespace fxsleuth::viewers {

/// How wrong a node's numbers are.
struct Heat {
    double level = 0; ///< From 0 to 1, for heatColor.
    QString label;    ///< Short enough for a badge: "3e-2", "NaN".
};

/// What every view draws over the nodes that came from these origins.
struct Marks {
    /// If set, a hunt has ruled out all other nodes, which are dimmed.
    std::optional<OriginSet> suspects;
    OriginSet pinned;
    OriginSet culprits;
    OriginSet matches; ///< Of a search.
    /// If set, the producers or consumers of a node; all other nodes are dimmed.
    std::optional<OriginSet> traced;
    std::unordered_map<std::string, Heat> heat;
};

/// What a graph is, for whoever describes a node of it.
struct StageLabel {
    std::string name;
    /// Whether a node that has no origins stands for the model's node of its name.
    bool keepsNames = true;
};

/// The very nodes that the user picked, in the graph of the stage where they were picked.
struct Pick {
    std::shared_ptr<const Graph> graph; ///< Null if the selection names only origins.
    std::vector<std::string> nodes;
    StageLabel stage;
};

/// What the views share. They read it, change it and listen to it, and never call each other.
class SelectionModel : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const OriginSet& selected() const { return m_selected; }
    const Pick& pick() const { return m_pick; }
    /// The nodes that a failure names.
    const OriginSet& blamed() const { return m_blamed; }
    const Marks& marks() const { return m_marks; }

    /// `source` is the view that the user acted in. It stays where it is; the others reveal the selection.
    void select(OriginSet origins, const QObject* source = nullptr, Pick pick = {}) {
        m_selected = std::move(origins);
        m_pick = std::move(pick);
        Q_EMIT selectionChanged(source);
    }
    void blame(OriginSet origins) {
        m_blamed = std::move(origins);
        Q_EMIT blameChanged();
    }
    /// `mark(&Marks::pinned, names)` replaces one kind of mark.
    template <typename Kind>
    void mark(Kind Marks::* kind, std::type_identity_t<Kind> value) {
        m_marks.*kind = std::move(value);
        Q_EMIT marksChanged();
    }

Q_SIGNALS:
    void selectionChanged(const QObject* source);
    void blameChanged();
    void marksChanged();
    /// A view asks for the menu of what can be done with the selection, at a point of the screen.
    void menuRequested(QPoint point);

private:
    OriginSet m_selected;
    Pick m_pick;
    OriginSet m_blamed;
    Marks m_marks;
};

} // namespace fxsleuth::viewers
