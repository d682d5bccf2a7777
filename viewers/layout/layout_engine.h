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
        /// Where it must attach to the bottom of one box and the top of the other, from their middles.
        std::optional<double> tailPort;
        std::optional<double> headPort;
    };

    /// Those pinned to the top come first, and those pinned to the bottom last.
    std::vector<Box> boxes;
    /// From an earlier box to a later one.
    std::vector<Edge> edges;
};

/// A chain of cubic Bézier curves: the start, then three points for each curve.
using Route = std::vector<QPointF>;

/// Adds a curve that starts and ends straight down.
void extendRoute(Route& route, QPointF end);

/// Flows downwards from (0, 0).
struct Placement {
    QSizeF size;
    std::vector<QRectF> boxes;
    std::vector<Route> routes;
    bool isFallback = false;
};

inline constexpr double kRowGap = 30;

/// Lays boxes out in rows. Where edges still cross, it asks Graphviz, in a child process, for a better order
/// within the rows. It remembers its answers, so repeated blocks cost one layout. Thread-safe.
class LayoutEngine {
public:
    LayoutEngine();
    LayoutEngine(Command dot, Seconds deadline) : m_dot(std::move(dot)), m_deadline(deadline) {}

    /// Falls back to its own order if Graphviz is missing, fails or is late. Throws Cancelled.
    Placement layOut(const LayoutProblem& problem, const std::stop_token& stop);

private:
    Command m_dot;
    Seconds m_deadline;
    std::mutex m_mutex;
    std::map<std::vector<double>, Placement> m_known;
};

} // namespace fxsleuth::viewers
