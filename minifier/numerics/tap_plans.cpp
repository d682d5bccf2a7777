#include "minifier/numerics/tap_plans.h"

#include "core/converter/numerics/operator_kinds.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace fxsleuth::minifier {
namespace {

/// A runtime holds all its outputs at once, and then a copy of them.
constexpr size_t kMaxTappedBytes = size_t{512} << 20;
constexpr size_t kSparseTaps = 8;
constexpr size_t kMaxCovered = 16;

std::vector<Tap> everyNth(const std::vector<Tap>& taps, size_t step) {
    std::vector<Tap> kept;
    for (size_t i = step - 1; i < taps.size(); i += step)
        kept.push_back(taps[i]);
    return kept;
}

/// Converters fuse what follows such an operator into it, and seldom what comes before.
bool startsKernel(const Node& node) {
    const std::string_view op = shortOperatorName(node.op);
    return op.ends_with("mm") ||
           std::ranges::any_of(
               std::array{"conv", "linear", "matmul", "attention", "einsum"},
               [&](std::string_view word) { return op.find(word) != std::string_view::npos; });
}

} // namespace

TapPlanner::TapPlanner(const Graph& graph, const Recording& recording)
    : m_graph(graph), m_recording(recording), m_index(graph),
      m_isConstant(numerics::findConstantNodes(graph, recording)) {}

std::vector<Tap> TapPlanner::everything() const {
    return choose([](const Tap&) { return true; });
}

std::vector<Tap> TapPlanner::plain(const std::vector<std::string>& blamed) const {
    return choose([&](const Tap& tap) {
        const Recording::View& view = m_recording.tensors.at(tap.value);
        return view.dtype == DType::Float32 && !view.shape.empty() && !numerics::isView(m_recording, tap) &&
               std::ranges::count(blamed, m_graph.nodes[tap.node].name) == 0;
    });
}

std::vector<Tap> TapPlanner::sparse(const std::vector<std::string>& blamed) const {
    const std::vector<Tap> taps = plain(blamed);
    return everyNth(taps, taps.size() / (kSparseTaps + 1) + 1);
}

std::vector<Tap> TapPlanner::betweenKernels() const {
    const bool isQuantised = numerics::isQuantised(m_graph);
    return choose([&](const Tap& tap) {
        if (m_index.isOutput(tap.value))
            return true;
        if (isQuantised)
            return dequantises(m_graph.nodes[tap.node]);
        return std::ranges::any_of(m_index.usersOf(tap.value),
                                   [&](size_t user) { return startsKernel(m_graph.nodes[user]); });
    });
}

std::vector<Tap> TapPlanner::adding(std::vector<Tap> taps, const std::vector<std::string>& nodes) const {
    size_t bytes = 0;
    for (const std::string& name : nodes) {
        for (const Tap& tap : tapsOf(m_index.findNode(name).value())) {
            if (!numerics::isView(m_recording, tap) && bytes + bytesOf(tap) <= kMaxTappedBytes / 2) {
                bytes += bytesOf(tap);
                taps.push_back(tap);
            }
        }
    }
    const std::set<Tap> ordered(taps.begin(), taps.end());
    return {ordered.begin(), ordered.end()};
}

std::vector<std::vector<std::string>> TapPlanner::findCovered(const std::vector<Tap>& taps) const {
    std::unordered_set<std::string_view> tapped;
    for (const Tap& tap : taps)
        tapped.insert(tap.value);
    std::vector<std::vector<std::string>> lists;
    for (const Tap& tap : taps) {
        std::vector<std::string>& names = lists.emplace_back();
        std::vector<size_t> reached{tap.node};
        for (size_t next = 0; next < reached.size(); ++next) {
            for (const std::string& operand : m_graph.nodes[reached[next]].operands()) {
                const auto producer = m_index.producerOf(operand);
                if (producer && !tapped.contains(operand) && m_graph.typeOf(operand).isTensor() &&
                    names.size() < kMaxCovered && std::ranges::count(reached, *producer) == 0) {
                    reached.push_back(*producer);
                    names.push_back(m_graph.nodes[*producer].name);
                }
            }
        }
    }
    return lists;
}

std::vector<Tap> TapPlanner::tapsOf(size_t node) const {
    std::vector<Tap> taps;
    for (const std::string& result : m_graph.nodes[node].results) {
        // Asking for a result that the model ignores, such as a pooling's indices, is another problem.
        if (!result.empty() && (m_index.isOutput(result) || !m_index.usersOf(result).empty()) &&
            numerics::canTap(m_graph, m_recording, {node, result}))
            taps.push_back({node, result});
    }
    return taps;
}

std::vector<Tap> TapPlanner::choose(const std::function<bool(const Tap&)>& isWanted) const {
    std::vector<Tap> taps;
    for (size_t node = 0; node < m_graph.nodes.size(); ++node) {
        std::ranges::copy_if(tapsOf(node), std::back_inserter(taps), [&](const Tap& tap) {
            return (!m_isConstant[node] || m_index.isOutput(tap.value)) && isWanted(tap);
        });
    }
    const auto fits = [&](const std::vector<Tap>& chosen) {
        return std::transform_reduce(chosen.begin(), chosen.end(), size_t{0}, std::plus(),
                                     std::bind_front(&TapPlanner::bytesOf, this)) <= kMaxTappedBytes;
    };
    if (!fits(taps))
        std::erase_if(taps, [&](const Tap& tap) { return numerics::isView(m_recording, tap); });
    size_t step = 1;
    while (!fits(everyNth(taps, step)))
        ++step;
    return everyNth(taps, step);
}

size_t TapPlanner::bytesOf(const Tap& tap) const {
    const Recording::View& view = m_recording.tensors.at(tap.value);
    return elementCount(view.shape) * sizeOf(view.dtype);
}

} // namespace fxsleuth::minifier
