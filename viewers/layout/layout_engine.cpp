#include "viewers/layout/layout_engine.h"

#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "viewers/layout/layered_graph.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr Seconds kDefaultDeadline{5};
/// Graphviz takes seconds over more, and the picture is no clearer for it.
constexpr size_t kMaxSegmentsForGraphviz = 1500;
constexpr size_t kMaxKnownLayouts = 1024;

/// Only the order within each row is wanted, so Graphviz is spared its work on coordinates and curves.
std::string toDot(const LayeredGraph& graph) {
    std::string dot = "digraph {\nsplines=none; nslimit=0; node [shape=point];\n";
    for (size_t vertex = 0; vertex < graph.vertices().size(); ++vertex)
        dot += fmt::format("{};\n", vertex);
    for (const LayeredGraph::Segment& segment : graph.segments())
        dot += fmt::format("{} -> {};\n", segment.upper, segment.lower);
    return dot + "}\n";
}

template <typename Number>
bool parse(std::string_view word, Number& number) {
    return std::from_chars(word.data(), word.data() + word.size(), number).ec == std::errc();
}

/// Reads the lines "node NAME X Y ..." of Graphviz's "plain" format. Empty unless all are there.
std::optional<std::vector<double>> parsePositions(std::string_view text, size_t count) {
    std::vector<double> positions(count, std::nan(""));
    for (const std::string_view line : split(text, '\n')) {
        const std::vector<std::string_view> words = split(line, ' ');
        size_t vertex = 0;
        if (words.size() > 2 && words[0] == "node" && parse(words[1], vertex) && vertex < count)
            parse(words[2], positions[vertex]);
    }
    const bool isComplete = std::ranges::all_of(positions, [](double x) { return std::isfinite(x); });
    return isComplete ? std::optional(positions) : std::nullopt;
}

std::optional<std::vector<double>> askGraphviz(const Command& command, const Limits& limits,
                                               const LayeredGraph& graph) {
    try {
        const CommandResult result = runCommand(command, limits, toDot(graph));
        return result.exit.isSuccess() ? parsePositions(result.output, graph.vertices().size())
                                       : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<double> keyOf(const LayoutProblem& problem) {
    constexpr double kNoPort = std::numeric_limits<double>::max();
    std::vector key{static_cast<double>(problem.boxes.size())};
    for (const auto& [size, pin] : problem.boxes)
        key.insert(key.end(), {size.width(), size.height(), static_cast<double>(pin)});
    for (const auto& [from, to, tailPort, headPort] : problem.edges) {
        key.insert(key.end(), {static_cast<double>(from), static_cast<double>(to), tailPort.value_or(kNoPort),
                               headPort.value_or(kNoPort)});
    }
    return key;
}

} // namespace

LayoutEngine::LayoutEngine()
    : LayoutEngine({.arguments = {installation::tool("dot").string(), "-Tplain"}}, kDefaultDeadline) {}

Placement LayoutEngine::layOut(const LayoutProblem& problem, const std::stop_token& stop) {
    throwIfCancelled(stop);
    std::vector<double> key = keyOf(problem);
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto known = m_known.find(key); known != m_known.end())
            return known->second;
    }
    LayeredGraph graph(problem);
    bool isFallback = false;
    if (graph.crossings() > 0 && graph.segments().size() <= kMaxSegmentsForGraphviz) {
        const auto positions = askGraphviz(m_dot, {m_deadline, stop}, graph);
        isFallback = !positions;
        if (positions)
            graph.considerOrder(*positions);
    }
    Placement placement = place(problem, graph);
    placement.isFallback = isFallback;
    const std::scoped_lock lock(m_mutex);
    if (m_known.size() >= kMaxKnownLayouts)
        m_known.clear();
    return m_known[std::move(key)] = std::move(placement);
}

} // namespace fxsleuth::viewers
