#include "viewers/layout_engine.h"

#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace fxsleuth::viewers {
namespace {

using Pin = LayoutProblem::Pin;

constexpr double kPixelsPerInch = 72;
constexpr double kColumnGap = 22;
constexpr Seconds kDefaultDeadline{5};
constexpr size_t kLargeProblem = 60;
constexpr int kPortCount = 15;

/// Graphviz cannot be given a port's position, so a box with ports is a record of equal, empty fields.
std::string recordAttributes() {
    std::string fields;
    for (int port = 0; port < kPortCount; ++port)
        fields += fmt::format("{}<p{}>", port == 0 ? "" : "|", port);
    return fmt::format(", shape=record, margin=0, fontsize=1, label=\"{}\"", fields);
}

std::string portSuffix(std::optional<double> position, char side) {
    if (!position)
        return "";
    return fmt::format(":p{}:{}", std::clamp(static_cast<int>(*position * kPortCount), 0, kPortCount - 1),
                       side);
}

std::string toDot(const LayoutProblem& problem) {
    std::string dot = fmt::format("digraph {{\nranksep={:.4f}; nodesep={:.4f};\n", kRowGap / kPixelsPerInch,
                                  kColumnGap / kPixelsPerInch);
    if (problem.boxes.size() > kLargeProblem)
        dot += "nslimit=8; mclimit=0.5;\n";
    dot += "node [shape=box, fixedsize=true, label=\"\"]; edge [dir=none];\n";
    std::vector<bool> hasPorts(problem.boxes.size());
    for (const LayoutProblem::Edge& edge : problem.edges) {
        hasPorts[edge.from] = hasPorts[edge.from] || edge.tailPort;
        hasPorts[edge.to] = hasPorts[edge.to] || edge.headPort;
    }
    std::map<Pin, std::string> pinned;
    for (size_t i = 0; i < problem.boxes.size(); ++i) {
        const QSizeF inches = problem.boxes[i].size / kPixelsPerInch;
        dot += fmt::format("{} [width={:.4f}, height={:.4f}{}];\n", i, inches.width(), inches.height(),
                           hasPorts[i] ? recordAttributes() : "");
        pinned[problem.boxes[i].pin] += fmt::format(" {};", i);
    }
    dot += fmt::format("{{rank=source;{}}}\n{{rank=sink;{}}}\n", pinned[Pin::Top], pinned[Pin::Bottom]);
    for (const LayoutProblem::Edge& edge : problem.edges) {
        dot += fmt::format("{}{} -> {}{};\n", edge.from, portSuffix(edge.tailPort, 's'), edge.to,
                           portSuffix(edge.headPort, 'n'));
    }
    return dot + "}\n";
}

/// The numbers that follow a line's keyword, up to the first word that is not one.
std::vector<double> leadingNumbers(std::string_view line) {
    const std::vector<std::string_view> words = split(line, ' ');
    std::vector<double> numbers;
    for (size_t i = 1; i < words.size(); ++i) {
        double number = 0;
        const auto parsed = std::from_chars(words[i].data(), words[i].data() + words[i].size(), number);
        if (parsed.ec != std::errc() || !std::isfinite(number))
            break;
        numbers.push_back(number);
    }
    return numbers;
}

/// Reads Graphviz's "plain" format, which is in inches with y upwards. Empty unless all is there.
std::optional<Placement> parsePlain(std::string_view text, const LayoutProblem& problem) {
    Placement placement;
    std::map<double, QPointF> centres;
    std::map<std::pair<double, double>, Route> routes;
    const auto point = [&](double x, double y) {
        return QPointF(x * kPixelsPerInch, placement.size.height() - y * kPixelsPerInch);
    };
    for (const std::string_view line : split(text, '\n')) {
        const std::vector<double> numbers = leadingNumbers(line);
        if (numbers.size() < 3)
            continue;
        if (line.starts_with("graph ")) {
            placement.size = QSizeF(numbers[1], numbers[2]) * kPixelsPerInch;
        } else if (line.starts_with("node ")) {
            centres[numbers[0]] = point(numbers[1], numbers[2]);
        } else if (line.starts_with("edge ")) {
            Route& route = routes[{numbers[0], numbers[1]}];
            for (size_t i = 3; i + 1 < numbers.size(); i += 2)
                route.push_back(point(numbers[i], numbers[i + 1]));
        }
    }
    for (size_t i = 0; i < problem.boxes.size(); ++i) {
        const auto centre = centres.find(static_cast<double>(i));
        if (centre == centres.end())
            return std::nullopt;
        placement.boxes.emplace_back(QPointF(), problem.boxes[i].size).moveCenter(centre->second);
    }
    for (const auto& edge : problem.edges) {
        const Route& route = placement.routes.emplace_back(routes[{edge.from, edge.to}]);
        if (route.size() < 4 || route.size() % 3 != 1)
            return std::nullopt;
    }
    return placement.size.isValid() ? std::optional(placement) : std::nullopt;
}

std::optional<Placement> runGraphviz(const Command& command, const Limits& limits, const std::string& dot,
                                     const LayoutProblem& problem) {
    try {
        const CommandResult result = runCommand(command, limits, dot);
        return result.exit.isSuccess() ? parsePlain(result.output, problem) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<size_t> assignRows(const LayoutProblem& problem) {
    const bool hasTopRow = !problem.boxes.empty() && problem.boxes.front().pin == Pin::Top;
    std::vector<size_t> rows;
    rows.reserve(problem.boxes.size());
    for (const LayoutProblem::Box& box : problem.boxes)
        rows.push_back(hasTopRow && box.pin != Pin::Top ? 1 : 0);
    auto edges = problem.edges;
    std::ranges::sort(edges, {}, &LayoutProblem::Edge::from);
    for (const LayoutProblem::Edge& edge : edges)
        rows[edge.to] = std::max(rows[edge.to], rows[edge.from] + 1);
    size_t bottomRow = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
        if (problem.boxes[i].pin == Pin::Bottom)
            rows[i] = bottomRow;
        else
            bottomRow = std::max(bottomRow, rows[i] + 1);
    }
    return rows;
}

void curveTo(Route& route, QPointF end) {
    const QPointF start = route.back();
    const double middle = (start.y() + end.y()) / 2;
    route.insert(route.end(), {{start.x(), middle}, {end.x(), middle}, end});
}

} // namespace

Placement layOutInRows(const LayoutProblem& problem) {
    const std::vector<size_t> rowOf = assignRows(problem);
    Placement placement{.size = {0, 0}, .isFallback = true};
    if (rowOf.empty())
        return placement;

    std::vector<QRectF> rows(std::ranges::max(rowOf) + 1);
    for (size_t i = 0; i < rowOf.size(); ++i) {
        QRectF& row = rows[rowOf[i]];
        const QSizeF size = problem.boxes[i].size;
        placement.boxes.emplace_back(QPointF(row.width(), 0), size);
        row.setSize({row.width() + size.width() + kColumnGap, std::max(row.height(), size.height())});
    }
    const double width = std::ranges::max(rows, {}, &QRectF::width).width();
    double top = 0;
    for (QRectF& row : rows) {
        row.moveTo((width - row.width()) / 2, top);
        top = row.bottom() + kRowGap;
    }
    placement.size = {width, rows.back().bottom()};
    for (size_t i = 0; i < rowOf.size(); ++i)
        placement.boxes[i].translate(rows[rowOf[i]].topLeft());

    for (const auto& [from, to, tailPort, headPort] : problem.edges) {
        const QRectF& tail = placement.boxes[from];
        const QRectF& head = placement.boxes[to];
        Route& route = placement.routes.emplace_back(Route{{tail.center().x(), tail.bottom()}});
        // An edge that skips rows passes to the right of them.
        double lane = 0;
        for (size_t row = rowOf[from] + 1; row < rowOf[to]; ++row)
            lane = std::max(lane, rows[row].right() - kColumnGap / 2);
        if (rowOf[to] > rowOf[from] + 1) {
            curveTo(route, {lane, rows[rowOf[from] + 1].top()});
            curveTo(route, {lane, rows[rowOf[to] - 1].bottom()});
        }
        curveTo(route, {head.center().x(), head.top()});
    }
    return placement;
}

LayoutEngine::LayoutEngine()
    : LayoutEngine({.arguments = {installation::tool("dot").string(), "-Tplain"}}, kDefaultDeadline) {}

Placement LayoutEngine::layOut(const LayoutProblem& problem, const std::stop_token& stop) {
    throwIfCancelled(stop);
    const std::string dot = toDot(problem);
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto known = m_known.find(dot); known != m_known.end())
            return known->second;
    }
    std::optional<Placement> placement = runGraphviz(m_dot, {m_deadline, stop}, dot, problem);
    const std::scoped_lock lock(m_mutex);
    return m_known[dot] = placement ? std::move(*placement) : layOutInRows(problem);
}

} // namespace fxsleuth::viewers
