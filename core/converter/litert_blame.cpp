#include "core/converter/litert_blame.h"

#include "core/artifact/artifact.h"
#include "core/graph/graph_index.h"
#include "core/graph/uses.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace fxsleuth {
namespace {

/// A number in a text, with what stands on either side of it and its mark.
struct Mention {
    size_t number = 0;
    std::string_view before;
    std::string_view after;
};

std::vector<Mention> numbersAfter(std::string_view mark, std::string_view text) {
    std::vector<Mention> mentions;
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
        size_t number = 0;
        const char* end = text.data() + text.size();
        if (const auto [rest, error] = std::from_chars(text.data() + at + mark.size(), end, number);
            error == std::errc())
            mentions.push_back({number, text.substr(0, at), {rest, end}});
    }
    return mentions;
}

/// A number may count in a loop's body, or stand for a delegate, so the operator's name has to fit too.
std::optional<size_t> findFailedOperator(const Graph& graph, std::string_view message) {
    const auto nameAt = [&](size_t position) { return shortOperatorName(graph.nodes[position].op); };
    std::optional<size_t> found;
    // The interpreter names the innermost first.
    for (const auto& [position, before, after] : numbersAfter("Node number ", message)) {
        if (position < graph.nodes.size() && after.starts_with(fmt::format(" ({})", nameAt(position))))
            found = position;
    }
    // XNNPACK says "in PAD node #3".
    for (const auto& [position, before, after] : numbersAfter(" node #", message)) {
        if (!found && position < graph.nodes.size() && before.ends_with(nameAt(position)))
            found = position;
    }
    return found;
}

} // namespace

LiteRtBlame::LiteRtBlame(fs::path artifact, const Graph& source, Naming naming)
    : m_artifact(std::move(artifact)), m_naming(naming) {
    for (const Node& node : source.nodes) {
        m_nodes.push_back(node.name);
        for (const std::string& result : node.results)
            m_producers[result] = node.name;
    }
    for (const std::string& value : outputValues(source))
        m_outputProducers.push_back(m_producers.contains(value) ? m_producers[value] : "");
}

void LiteRtBlame::apply(const fs::path& artifact, Failure& failure) const try {
    if (artifact != m_artifact)
        return;
    const ArtifactContents contents = readArtifact(artifact);
    if (contents.methods.size() != 1)
        return;
    const Graph& converted = contents.methods.front().graph;
    if (const auto position = findFailedOperator(converted, failure.message))
        failure.nodes = originsOf(converted, *position);
} catch (const Error&) {
    return; // The runtime may have failed because the file is damaged, and that verdict stands.
}

std::vector<std::string> LiteRtBlame::originsInName(const Node& op) const {
    if (!op.metadata || !op.metadata->contains(kTensorNameKey))
        return {};
    const std::string& names = op.metadata->find(kTensorNameKey)->second;
    std::vector<std::string> origins;
    if (m_naming == Naming::Values) {
        if (const auto found = m_producers.find(std::string(firstLine(names))); found != m_producers.end())
            origins.push_back(found->second);
        return origins;
    }
    std::set<size_t> positions;
    for (const Mention& stamp : numbersAfter("fxsleuth", names)) {
        if (stamp.after.starts_with('n') && stamp.number < m_nodes.size() &&
            positions.insert(stamp.number).second)
            origins.push_back(m_nodes[stamp.number]);
    }
    return origins;
}

/// An operator that the converter inserted serves the one that reads it, and an output has lost its name.
std::vector<std::string> LiteRtBlame::originsOf(const Graph& converted, size_t position) const {
    const GraphIndex index(converted);
    while (true) {
        const Node& op = converted.nodes[position];
        if (std::vector<std::string> origins = originsInName(op); !origins.empty())
            return origins;
        for (size_t i = 0; i < std::min(converted.outputs.size(), m_outputProducers.size()); ++i) {
            const auto* value = converted.outputs[i].value.as<ValueRef>();
            if (value != nullptr && std::ranges::count(op.results, value->name) > 0 &&
                !m_outputProducers[i].empty())
                return {m_outputProducers[i]};
        }
        if (index.consumers(position).empty() || index.consumers(position).front() <= position)
            return {};
        position = index.consumers(position).front();
    }
}

} // namespace fxsleuth
