#include "viewers/layout/layered_graph.h"

#include <algorithm>
#include <ranges>

namespace fxsleuth::viewers {
namespace {

using Pin = LayoutProblem::Pin;

constexpr size_t kMaxBoxesInRow = 16;
constexpr int kMaxSweeps = 8;
constexpr int kMaxSwapRounds = 8;

class RowChooser {
public:
    explicit RowChooser(const LayoutProblem& problem)
        : m_producers(problem.boxes.size()), m_consumers(problem.boxes.size()), m_rows(problem.boxes.size()) {
        for (const LayoutProblem::Edge& edge : problem.edges) {
            m_producers[edge.to].push_back(edge.from);
            m_consumers[edge.from].push_back(edge.to);
        }
        for (size_t box = 0; box < problem.boxes.size(); ++box) {
            if (problem.boxes[box].pin == Pin::None)
                m_free.push_back(box);
            else if (problem.boxes[box].pin == Pin::Bottom)
                m_bottom.push_back(box);
            else
                m_firstRow = 1;
        }
    }

    /// By longest path. Side branches then move next to what they feed, or to what feeds them.
    std::vector<size_t> run() && {
        for (const size_t box : m_free)
            m_rows[box] = highestRowFor(box);
        placeBottomRow();
        for (const size_t box : std::views::reverse(m_free)) {
            if (m_consumers[box].size() >= m_producers[box].size())
                moveDown(box);
        }
        liftAndWrap();
        placeBottomRow();
        lowerFeeders();
        return std::move(m_rows);
    }

private:
    size_t highestRowFor(size_t box) const {
        size_t row = m_firstRow;
        for (const size_t producer : m_producers[box])
            row = std::max(row, m_rows[producer] + 1);
        return row;
    }

    void moveDown(size_t box) {
        if (!m_consumers[box].empty())
            m_rows[box] =
                m_rows[std::ranges::min(m_consumers[box], {}, [&](size_t c) { return m_rows[c]; })] - 1;
    }

    void placeBottomRow() {
        size_t row = m_firstRow;
        for (const size_t box : m_free)
            row = std::max(row, m_rows[box] + 1);
        for (const size_t box : m_bottom)
            m_rows[box] = row;
    }

    /// What does not fit in a row goes to the next, since a pane is scrolled more easily down than sideways.
    void liftAndWrap() {
        std::map<size_t, size_t> boxesInRow;
        for (const size_t box : m_free) {
            if (m_producers[box].empty() && !m_consumers[box].empty())
                continue;
            m_rows[box] = highestRowFor(box);
            while (boxesInRow[m_rows[box]]++ >= kMaxBoxesInRow)
                ++m_rows[box];
        }
    }

    /// A feeder, such as the transpose of a weight, has nothing above it but its own feeders.
    void lowerFeeders() {
        std::vector<bool> isFeeder(m_rows.size());
        for (const size_t box : m_free) {
            isFeeder[box] = std::ranges::all_of(m_producers[box], [&](size_t producer) {
                return isFeeder[producer] && m_consumers[producer].size() == 1;
            });
        }
        for (const size_t box : std::views::reverse(m_free)) {
            if (isFeeder[box])
                moveDown(box);
        }
    }

    std::vector<std::vector<size_t>> m_producers;
    std::vector<std::vector<size_t>> m_consumers;
    std::vector<size_t> m_rows;
    std::vector<size_t> m_free;
    std::vector<size_t> m_bottom;
    size_t m_firstRow = 0;
};

} // namespace

LayeredGraph::LayeredGraph(const LayoutProblem& problem) {
    const std::vector<size_t> rows = RowChooser(problem).run();
    for (size_t box = 0; box < rows.size(); ++box)
        m_vertices.push_back({.size = problem.boxes[box].size, .row = rows[box]});
    m_rows.resize(rows.empty() ? 0 : std::ranges::max(rows) + 1);
    addPaths(problem);
    orderDepthFirst();
    untangle();
}

void LayeredGraph::addPaths(const LayoutProblem& problem) {
    const auto join = [&](const Segment& segment) {
        m_vertices[segment.upper].below.push_back(m_segments.size());
        m_vertices[segment.lower].above.push_back(m_segments.size());
        m_segments.push_back(segment);
        return m_segments.size() - 1;
    };
    std::map<std::pair<size_t, double>, std::vector<size_t>> trunks;
    for (const LayoutProblem::Edge& edge : problem.edges) {
        const double tailPort = edge.tailPort.value_or(0);
        std::vector<size_t>& trunk = trunks[{edge.from, tailPort}];
        std::vector<size_t>& path = m_paths.emplace_back();
        Segment next{.upper = edge.from, .upperPort = tailPort};
        for (size_t row = m_vertices[edge.from].row + 1; row < m_vertices[edge.to].row; ++row) {
            if (trunk.size() == path.size()) {
                next.lower = m_vertices.size();
                m_vertices.push_back({.size = {0, 0}, .row = row});
                trunk.push_back(join(next));
            }
            path.push_back(trunk[path.size()]);
            next = {.upper = m_segments[path.back()].lower};
        }
        next.lower = edge.to;
        next.lowerPort = edge.headPort;
        path.push_back(join(next));
    }
}

/// Lanes come first, so a skip connection passes on the left and leaves the right to the edges' labels.
void LayeredGraph::orderDepthFirst() {
    std::vector<bool> isPlaced(m_vertices.size());
    for (size_t start = 0; start < m_vertices.size(); ++start) {
        for (std::vector pending{start}; !pending.empty();) {
            const size_t vertex = pending.back();
            pending.pop_back();
            if (isPlaced[vertex])
                continue;
            isPlaced[vertex] = true;
            m_rows[m_vertices[vertex].row].push_back(vertex);
            std::vector<size_t> below = m_vertices[vertex].below;
            std::ranges::stable_sort(below, {}, [&](size_t segment) {
                return std::pair(m_segments[segment].upperPort,
                                 !m_vertices[m_segments[segment].lower].size.isNull());
            });
            for (const size_t segment : std::views::reverse(below))
                pending.push_back(m_segments[segment].lower);
        }
    }
    setRows(m_rows);
}

void LayeredGraph::setRows(Rows rows) {
    m_rows = std::move(rows);
    for (const std::vector<size_t>& row : m_rows)
        number(row);
}

void LayeredGraph::number(const std::vector<size_t>& row) {
    for (size_t column = 0; column < row.size(); ++column)
        m_vertices[row[column]].column = column;
}

double LayeredGraph::endOf(size_t segment, bool isUpper) const {
    const Segment& each = m_segments[segment];
    const Vertex& vertex = m_vertices[isUpper ? each.upper : each.lower];
    const double port = isUpper ? each.upperPort : each.lowerPort.value_or(0);
    return static_cast<double>(vertex.column) + port / (vertex.size.width() + 1);
}

size_t LayeredGraph::crossings() const {
    size_t count = 0;
    std::vector<std::pair<double, double>> ends;
    std::vector<double> earlier;
    for (const std::vector<size_t>& row : m_rows) {
        ends.clear();
        for (const size_t vertex : row) {
            for (const size_t segment : m_vertices[vertex].below)
                ends.emplace_back(endOf(segment, true), endOf(segment, false));
        }
        std::ranges::sort(ends);
        earlier.clear();
        for (const auto& [upper, lower] : ends) {
            const auto position = std::ranges::upper_bound(earlier, lower);
            count += earlier.end() - position;
            earlier.insert(position, lower);
        }
    }
    return count;
}

/// A vertex with no neighbours on that side keeps its column.
void LayeredGraph::sortByNeighbours(std::vector<size_t>& row, bool looksUp) {
    std::vector<std::pair<double, size_t>> moving;
    std::vector<size_t> columns;
    for (const size_t vertex : row) {
        const std::vector<size_t>& segments = looksUp ? m_vertices[vertex].above : m_vertices[vertex].below;
        if (segments.empty())
            continue;
        double sum = 0;
        for (const size_t segment : segments)
            sum += endOf(segment, looksUp);
        moving.emplace_back(sum / static_cast<double>(segments.size()), vertex);
        columns.push_back(m_vertices[vertex].column);
    }
    std::ranges::stable_sort(moving, {}, &std::pair<double, size_t>::first);
    for (size_t i = 0; i < moving.size(); ++i)
        row[columns[i]] = moving[i].second;
    number(row);
}

/// Swapping equals moves a crossing along, to where another swap may remove it.
void LayeredGraph::swapNeighbours(bool swapsEquals) {
    const auto crossingsOf = [&](const Vertex& left, const Vertex& right) {
        size_t count = 0;
        for (const bool looksUp : {true, false}) {
            for (const size_t a : looksUp ? left.above : left.below) {
                for (const size_t b : looksUp ? right.above : right.below)
                    count += endOf(a, looksUp) > endOf(b, looksUp) ? 1 : 0;
            }
        }
        return count;
    };
    bool hasImproved = true;
    for (int round = 0; hasImproved && round < kMaxSwapRounds; ++round) {
        hasImproved = false;
        for (std::vector<size_t>& row : m_rows) {
            for (size_t i = 0; i + 1 < row.size(); ++i) {
                Vertex& first = m_vertices[row[i]];
                Vertex& second = m_vertices[row[i + 1]];
                const size_t now = crossingsOf(first, second);
                const size_t swapped = now == 0 ? 1 : crossingsOf(second, first);
                if (swapped < now || (swapsEquals && swapped == now)) {
                    hasImproved = hasImproved || swapped < now;
                    std::swap(first.column, second.column);
                    std::swap(row[i], row[i + 1]);
                }
            }
        }
    }
}

void LayeredGraph::untangle() {
    Rows best = m_rows;
    size_t fewest = crossings();
    for (int sweep = 0; sweep < kMaxSweeps && fewest > 0; ++sweep) {
        const bool goesDown = sweep % 2 == 1;
        for (size_t i = 0; i < m_rows.size(); ++i)
            sortByNeighbours(m_rows[goesDown ? i : m_rows.size() - 1 - i], goesDown);
        swapNeighbours(sweep % 4 >= 2);
        if (const size_t count = crossings(); count < fewest) {
            fewest = count;
            best = m_rows;
        }
    }
    setRows(std::move(best));
}

void LayeredGraph::considerOrder(const std::vector<double>& positions) {
    Rows best = m_rows;
    size_t fewest = crossings();
    // The positions know nothing of ports, so their mirror image may be the one that fits.
    for (const double direction : {1.0, -1.0}) {
        for (std::vector<size_t>& row : m_rows) {
            std::ranges::stable_sort(row, {}, [&](size_t vertex) { return direction * positions[vertex]; });
            number(row);
        }
        untangle();
        if (const size_t count = crossings(); count < fewest) {
            fewest = count;
            best = m_rows;
        }
    }
    setRows(std::move(best));
}

} // namespace fxsleuth::viewers
