#pragma once

#include "core/process/command.h"

#include <QRectF>

#include <map>
#include <mutex>

namespace fxsleuth::viewers {

/// Boxes and arrows with no text, so that nothing from a model can reach Graphviz. Sizes are in pixels.
struct LayoutProblem {
    enum class Pin { None, Top, Bottom };

    struct Box {
        QSizeF size;
        Pin pin = Pin::None;
    };

    struct Edge {
        size_t from = 0;
        size_t to = 0;
        /// Where along the bottom of one box and the top of the other it should attach, from 0 to 1.
        std::optional<double> tailPort;
        std::optional<double> headPort;
    };

    /// Those pinned to the top come first, and those pinned to the bottom last.
    std::vector<Box> boxes;
    /// Each pair once, from an earlier box to a later one.
    std::vector<Edge> edges;
};

/// A chain of cubic Bézier curves: the start, then three points for each curve.
using Route = std::vector<QPointF>;

/// Flows downwards from (0, 0).
struct Placement {
    QSizeF size;
    std::vector<QRectF> boxes;
    std::vector<Route> routes;
    bool isFallback = false;
};

inline constexpr double kRowGap = 30;

/// Rows by longest path, with no effort to avoid crossings.
Placement layOutInRows(const LayoutProblem& problem);

/// Asks Graphviz, in a child process, and remembers the answers: repeated blocks cost one run. Thread-safe.
class LayoutEngine {
public:
    LayoutEngine();
    LayoutEngine(Command dot, Seconds deadline) : m_dot(std::move(dot)), m_deadline(deadline) {}

    /// Falls back to layOutInRows if Graphviz is missing, fails or is late. Throws Cancelled.
    Placement layOut(const LayoutProblem& problem, const std::stop_token& stop);

private:
    Command m_dot;
    Seconds m_deadline;
    std::mutex m_mutex;
    std::map<std::string, Placement> m_known;
};

} // namespace fxsleuth::viewers
