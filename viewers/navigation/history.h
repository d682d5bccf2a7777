#pragma once

#include "viewers/selection_model.h"

#include <deque>

namespace fxsleuth::viewers {

/// Back and forward through what was selected, as in a browser. An empty selection is not a place.
class History : public QObject {
public:
    explicit History(SelectionModel& selection) : m_selection(selection) {
        connect(&selection, &SelectionModel::selectionChanged, this, &History::record);
    }

    bool canGoBack() const { return !m_places.empty() && (m_isAway || m_current > 0); }
    bool canGoForward() const { return m_current + 1 < m_places.size(); }

    void goBack() {
        if (canGoBack())
            visit(m_isAway ? m_current : m_current - 1);
    }
    void goForward() {
        if (canGoForward())
            visit(m_current + 1);
    }
    void clear() {
        m_places.clear();
        m_current = 0;
    }

private:
    static constexpr size_t kMaxPlaces = 200;
    static constexpr size_t kMaxNames = 500'000;

    struct Place {
        OriginSet origins;
        /// Weak, so that the stages of earlier conversions can go.
        std::weak_ptr<const Graph> graph;
        std::vector<std::string> nodes;
        StageLabel stage;
    };

    void record(const QObject* source) {
        const Pick& pick = m_selection.pick();
        m_isAway = m_selection.selected().empty() && pick.nodes.empty();
        if (source == this || m_isAway)
            return;
        if (!m_places.empty()) {
            const Place& here = m_places[m_current];
            if (here.origins == m_selection.selected() && here.nodes == pick.nodes &&
                here.graph.lock() == pick.graph)
                return;
            m_places.resize(m_current + 1);
        }
        m_places.push_back({m_selection.selected(), pick.graph, pick.nodes, pick.stage});
        size_t names = 0;
        for (const Place& place : m_places)
            names += place.origins.size();
        while (m_places.size() > kMaxPlaces || (names > kMaxNames && m_places.size() > 2)) {
            names -= m_places.front().origins.size();
            m_places.pop_front();
        }
        m_current = m_places.size() - 1;
    }

    void visit(size_t position) {
        m_current = position;
        const Place& place = m_places[position];
        const std::shared_ptr<const Graph> graph = place.graph.lock();
        m_selection.select(place.origins, this, graph ? Pick{graph, place.nodes, place.stage} : Pick());
    }

    SelectionModel& m_selection;
    std::deque<Place> m_places;
    size_t m_current = 0;
    /// Whether the selection was cleared since the current place.
    bool m_isAway = false;
};

} // namespace fxsleuth::viewers
