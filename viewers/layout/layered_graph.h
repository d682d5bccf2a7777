#pragma once

#include "viewers/layout/layout_engine.h"

namespace fxsleuth::viewers {

/// A layout problem in rows. An edge that skips rows passes through a lane in each, so every segment joins
/// two neighbouring rows. Edges that leave the same point share their lanes.
class LayeredGraph {
public:
    struct Vertex {
        QSizeF size;
        size_t row = 0;
        size_t column = 0;
        /// The segments that end and start here.
        std::vector<size_t> above;
        std::vector<size_t> below;
    };

    struct Segment {
        size_t upper = 0;
        size_t lower = 0;
        /// From the middle of each vertex.
        double upperPort = 0;
        std::optional<double> lowerPort;
    };

    using Rows = std::vector<std::vector<size_t>>;

    /// Chooses the rows, and an order within them that has few crossings.
    explicit LayeredGraph(const LayoutProblem& problem);

    /// The problem's boxes, then the lanes.
    const std::vector<Vertex>& vertices() const { return m_vertices; }
    const std::vector<Segment>& segments() const { return m_segments; }
    const Rows& rows() const { return m_rows; }
    /// The segments of an edge of the problem, from the top.
    const std::vector<size_t>& pathOf(size_t edge) const { return m_paths[edge]; }

    size_t crossings() const;
    /// Takes the order that these horizontal positions of the vertices give, if it has fewer crossings.
    void considerOrder(const std::vector<double>& positions);

private:
    void addPaths(const LayoutProblem& problem);
    void orderDepthFirst();
    void untangle();
    void sortByNeighbours(std::vector<size_t>& row, bool looksUp);
    void swapNeighbours(bool swapsEquals);
    void setRows(Rows rows);
    void number(const std::vector<size_t>& row);
    /// Where a segment's end is along its row, in columns.
    double endOf(size_t segment, bool isUpper) const;

    std::vector<Vertex> m_vertices;
    std::vector<Segment> m_segments;
    std::vector<std::vector<size_t>> m_paths;
    Rows m_rows;
};

/// Gives the rows their coordinates, with the longest paths straight, and draws the edges.
Placement place(const LayoutProblem& problem, const LayeredGraph& graph);

} // namespace fxsleuth::viewers
