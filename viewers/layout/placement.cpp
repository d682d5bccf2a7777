#include "viewers/layout/layered_graph.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace fxsleuth::viewers {
namespace {

using Pin = LayoutProblem::Pin;
using Segment = LayeredGraph::Segment;
using Vertex = LayeredGraph::Vertex;

constexpr double kColumnGap = 22;
constexpr double kLaneGap = 14;
constexpr double kArrowGap = 16;
/// Between a border's ports and the nearest row, if every edge there runs straight.
constexpr double kPortRowGap = 14;
constexpr double kMaxRowGap = 64;
constexpr double kArrowLength = 6;
constexpr int kRelaxingRounds = 24;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Vertices that stand in line, one from each of some rows, and move as one.
struct Column {
    struct Tie {
        size_t other = 0;
        double distance = 0; ///< From the other column to this one.
    };

    double x = 0;
    std::vector<Tie> leftLimits;
    std::vector<Tie> rightLimits;
    std::vector<Tie> pulls;
};

class Placer {
public:
    Placer(const LayoutProblem& problem, const LayeredGraph& graph)
        : m_problem(problem), m_graph(graph), m_vertices(graph.vertices()), m_segments(graph.segments()),
          m_columnOf(m_vertices.size()), m_offsets(m_vertices.size()), m_isStraight(m_segments.size()),
          m_arrivals(m_segments.size()) {}

    Placement run() {
        chooseStraightSegments();
        formColumns();
        positionColumns();
        for (size_t vertex = 0; vertex < m_vertices.size(); ++vertex)
            spreadArrivals(vertex);
        Placement placement{.size = {m_width, stackRows()}};
        for (size_t box = 0; box < m_problem.boxes.size(); ++box)
            placement.boxes.push_back(rectOf(box));
        for (size_t edge = 0; edge < m_problem.edges.size(); ++edge)
            placement.routes.push_back(routeOf(edge));
        return placement;
    }

private:
    bool isLane(size_t vertex) const { return vertex >= m_problem.boxes.size(); }
    bool isPort(size_t vertex) const { return !isLane(vertex) && m_problem.boxes[vertex].pin != Pin::None; }
    double middleOf(size_t vertex) const { return m_columns[m_columnOf[vertex]].x + m_offsets[vertex]; }
    double departureOf(size_t segment) const {
        return middleOf(m_segments[segment].upper) + m_segments[segment].upperPort;
    }

    /// For each segment, the weight of the heaviest path through it. A path from border to border is the
    /// heaviest, and lanes never bend.
    std::vector<double> importances() const {
        const auto weightOf = [&](size_t vertex) { return isLane(vertex) ? 0 : isPort(vertex) ? 1000 : 1; };
        std::vector<double> fromTop(m_vertices.size());
        std::vector<double> fromBottom(m_vertices.size());
        const LayeredGraph::Rows& rows = m_graph.rows();
        for (size_t i = 0; i < rows.size(); ++i) {
            for (const size_t vertex : rows[i]) {
                for (const size_t segment : m_vertices[vertex].above)
                    fromTop[vertex] = std::max(fromTop[vertex], fromTop[m_segments[segment].upper]);
                fromTop[vertex] += weightOf(vertex);
            }
            for (const size_t vertex : rows[rows.size() - 1 - i]) {
                for (const size_t segment : m_vertices[vertex].below)
                    fromBottom[vertex] = std::max(fromBottom[vertex], fromBottom[m_segments[segment].lower]);
                fromBottom[vertex] += weightOf(vertex);
            }
        }
        const auto shareOfRow = [&](const Vertex& vertex) {
            return (static_cast<double>(vertex.column) + 0.5) / static_cast<double>(rows[vertex.row].size());
        };
        std::vector<double> importances;
        for (const Segment& segment : m_segments) {
            const double slant =
                shareOfRow(m_vertices[segment.upper]) - shareOfRow(m_vertices[segment.lower]);
            importances.push_back(isLane(segment.upper) && isLane(segment.lower)
                                      ? kInfinity
                                      : fromTop[segment.upper] + fromBottom[segment.lower] - std::abs(slant));
        }
        return importances;
    }

    /// Those that neither meet nor cross can all be straight at once.
    void chooseStraightSegments() {
        const std::vector<double> importance = importances();
        std::vector<size_t> order(m_segments.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), [&](size_t segment) { return importance[segment]; });
        std::vector<std::map<size_t, size_t>> chosenByRow(m_graph.rows().size());
        for (const size_t segment : order) {
            const Vertex& upper = m_vertices[m_segments[segment].upper];
            const size_t lower = m_vertices[m_segments[segment].lower].column;
            std::map<size_t, size_t>& chosen = chosenByRow[upper.row];
            const auto right = chosen.lower_bound(upper.column);
            if ((right != chosen.end() && (right->first == upper.column || right->second <= lower)) ||
                (right != chosen.begin() && std::prev(right)->second >= lower))
                continue;
            chosen[upper.column] = lower;
            m_isStraight[segment] = true;
        }
    }

    void formColumns() {
        for (const std::vector<size_t>& row : m_graph.rows()) {
            for (size_t i = 0; i < row.size(); ++i) {
                const size_t vertex = row[i];
                const std::vector<size_t>& above = m_vertices[vertex].above;
                const auto straight = std::ranges::find_if(above, [&](size_t s) { return m_isStraight[s]; });
                if (straight == above.end()) {
                    m_columnOf[vertex] = m_columns.size();
                    m_columns.emplace_back();
                } else {
                    const Segment& segment = m_segments[*straight];
                    m_columnOf[vertex] = m_columnOf[segment.upper];
                    m_offsets[vertex] =
                        m_offsets[segment.upper] + segment.upperPort - segment.lowerPort.value_or(0);
                }
                if (i > 0)
                    keepApart(row[i - 1], vertex);
            }
        }
        for (const Segment& segment : m_segments) {
            const size_t upper = m_columnOf[segment.upper];
            const size_t lower = m_columnOf[segment.lower];
            const double distance = m_offsets[segment.upper] + segment.upperPort - m_offsets[segment.lower] -
                                    segment.lowerPort.value_or(0);
            if (upper != lower) {
                m_columns[lower].pulls.push_back({upper, distance});
                m_columns[upper].pulls.push_back({lower, -distance});
            }
        }
    }

    void keepApart(size_t left, size_t right) {
        const bool isThin = isLane(left) || isLane(right) || isPort(left);
        const double distance = m_offsets[left] - m_offsets[right] + (isThin ? kLaneGap : kColumnGap) +
                                (m_vertices[left].size.width() + m_vertices[right].size.width()) / 2;
        m_columns[m_columnOf[right]].leftLimits.push_back({m_columnOf[left], distance});
        m_columns[m_columnOf[left]].rightLimits.push_back({m_columnOf[right], -distance});
    }

    /// Packs the columns to the left, then lets each follow its edges as far as its neighbours allow.
    void positionColumns() {
        std::vector<size_t> order;
        std::vector<size_t> waiting;
        for (const Column& column : m_columns) {
            if (column.leftLimits.empty())
                order.push_back(waiting.size());
            waiting.push_back(column.leftLimits.size());
        }
        for (size_t i = 0; i < order.size(); ++i) {
            const Column& column = m_columns[order[i]];
            for (const auto& [other, distance] : column.rightLimits) {
                m_columns[other].x = std::max(m_columns[other].x, column.x - distance);
                if (--waiting[other] == 0)
                    order.push_back(other);
            }
        }
        for (int round = 0; round < kRelaxingRounds; ++round) {
            std::ranges::reverse(order);
            for (const size_t column : order)
                relax(m_columns[column]);
        }
        double left = kInfinity;
        double right = -kInfinity;
        for (size_t vertex = 0; vertex < m_vertices.size(); ++vertex) {
            left = std::min(left, middleOf(vertex) - m_vertices[vertex].size.width() / 2);
            right = std::max(right, middleOf(vertex) + m_vertices[vertex].size.width() / 2);
        }
        for (Column& column : m_columns)
            column.x -= left;
        m_width = m_vertices.empty() ? 0 : right - left;
    }

    void relax(Column& column) const {
        if (column.pulls.empty())
            return;
        double sum = 0;
        for (const auto& [other, distance] : column.pulls)
            sum += m_columns[other].x + distance;
        column.x = std::round(sum / static_cast<double>(column.pulls.size()));
        for (const auto& [other, distance] : column.leftLimits)
            column.x = std::max(column.x, m_columns[other].x + distance);
        for (const auto& [other, distance] : column.rightLimits)
            column.x = std::min(column.x, m_columns[other].x + distance);
    }

    /// Arrows at one box stand side by side, in the order of where they come from.
    void spreadArrivals(size_t vertex) {
        std::vector<size_t> above = m_vertices[vertex].above;
        std::ranges::stable_sort(above, {}, [&](size_t segment) { return departureOf(segment); });
        const auto straight =
            std::ranges::find_if(above, [&](size_t segment) { return m_isStraight[segment]; });
        const auto count = static_cast<double>(above.size());
        const double centre =
            straight != above.end() ? static_cast<double>(straight - above.begin()) : (count - 1) / 2;
        const double step =
            std::min(kArrowGap, 0.4 * m_vertices[vertex].size.width() / std::max(count - 1, 1.0));
        for (size_t i = 0; i < above.size(); ++i) {
            m_arrivals[above[i]] = middleOf(vertex) + m_segments[above[i]].lowerPort.value_or(
                                                          (static_cast<double>(i) - centre) * step);
        }
    }

    /// Edges that go far sideways get a taller gap to turn in. Returns the height of all.
    double stackRows() {
        double bottom = 0;
        bool followsPorts = false;
        for (const std::vector<size_t>& row : m_graph.rows()) {
            const bool isPorts = !row.empty() && isPort(row.front());
            const bool isFirst = m_bands.empty() || (bottom == 0 && !isPorts);
            double gap = isFirst || row.empty() ? 0 : isPorts || followsPorts ? kPortRowGap : kRowGap;
            double height = 0;
            for (const size_t vertex : row) {
                height = std::max(height, m_vertices[vertex].size.height());
                for (const size_t segment : m_vertices[vertex].above) {
                    const double sideways = std::abs(m_arrivals[segment] - departureOf(segment));
                    if (sideways > 1)
                        gap = std::max(gap, std::min(kMaxRowGap, std::round(22 + sideways / 8)));
                }
            }
            m_bands.emplace_back(bottom + gap, bottom + gap + height);
            bottom = m_bands.back().second;
            followsPorts = isPorts;
        }
        return bottom;
    }

    /// Beside a taller box, one that nothing feeds stands next to what it feeds.
    QRectF rectOf(size_t box) const {
        const Vertex& vertex = m_vertices[box];
        const auto [top, bottom] = m_bands[vertex.row];
        const bool standsLow = vertex.above.empty() && !vertex.below.empty();
        return {
            QPointF(middleOf(box) - vertex.size.width() / 2, standsLow ? bottom - vertex.size.height() : top),
            vertex.size};
    }

    /// Edges turn only between rows, so they never pass through a box.
    Route routeOf(size_t edge) const {
        const std::vector<size_t>& path = m_graph.pathOf(edge);
        Route route{{departureOf(path.front()), rectOf(m_problem.edges[edge].from).bottom()}};
        const size_t head = m_problem.edges[edge].to;
        for (const size_t segment : path) {
            if (std::abs(m_arrivals[segment] - route.back().x()) < 0.01)
                continue;
            const size_t row = m_vertices[m_segments[segment].upper].row;
            const bool meetsArrow = m_segments[segment].lower == head && !isPort(head);
            extendRoute(route, {route.back().x(), m_bands[row].second});
            extendRoute(route,
                        {m_arrivals[segment], m_bands[row + 1].first - (meetsArrow ? kArrowLength : 0)});
        }
        extendRoute(route, {route.back().x(), rectOf(head).top()});
        return route;
    }

    const LayoutProblem& m_problem;
    const LayeredGraph& m_graph;
    const std::vector<Vertex>& m_vertices;
    const std::vector<Segment>& m_segments;
    std::vector<Column> m_columns;
    // By vertex.
    std::vector<size_t> m_columnOf;
    std::vector<double> m_offsets;
    // By segment.
    std::vector<bool> m_isStraight;
    std::vector<double> m_arrivals;
    /// The top and the bottom of each row.
    std::vector<std::pair<double, double>> m_bands;
    double m_width = 0;
};

} // namespace

void extendRoute(Route& route, QPointF end) {
    const QPointF start = route.back();
    const double middle = (start.y() + end.y()) / 2;
    if (start != end)
        route.insert(route.end(), {{start.x(), middle}, {end.x(), middle}, end});
}

Placement place(const LayoutProblem& problem, const LayeredGraph& graph) {
    return Placer(problem, graph).run();
}

} // namespace fxsleuth::viewers
