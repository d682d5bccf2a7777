#include "viewers/stages/graph_diff.h"

namespace fxsleuth::viewers {
namespace {

/// A graph as lines, and what each line shows.
class PrintedGraph {
public:
    explicit PrintedGraph(const Stage& stage) : m_graph(*stage.graph), m_lines(listingOf(stage)) {
        m_owners.resize(m_lines.size(), kNoNode);
        int node = kNoNode;
        for (size_t line = m_graph.inputs.size(); line + 1 < m_lines.size(); ++line)
            m_owners[line] = m_lines[line].text.starts_with("  ") ? node : ++node;
    }

    const Graph& graph() const { return m_graph; }
    const std::vector<Line>& lines() const { return m_lines; }

    /// The node that the line shows, or in whose body it is; null for an input, the return or kNoLine.
    const Node* ownerOf(int line) const {
        return line == kNoLine || m_owners[line] == kNoNode ? nullptr : &m_graph.nodes[m_owners[line]];
    }
    bool showsNode(int line) const {
        return ownerOf(line) != nullptr && (line == 0 || m_owners[line - 1] != m_owners[line]);
    }
    /// Outside any body.
    std::vector<std::string> valuesOf(int line) const {
        if (line != kNoLine && line < std::ssize(m_graph.inputs))
            return {m_graph.inputs[line].name};
        return showsNode(line) ? ownerOf(line)->results : std::vector<std::string>();
    }

private:
    static constexpr int kNoNode = -1;

    const Graph& m_graph;
    std::vector<Line> m_lines;
    std::vector<int> m_owners;
};

constexpr const char* kRemovedSuffix = " (removed)";

std::string removedName(const std::string& name) {
    return name.empty() ? name : name + kRemovedSuffix;
}

class Merger {
public:
    Merger(const Stage& before, const Stage& after)
        : m_before(before), m_after(after), m_lineDiff(diffLines(m_before.lines(), m_after.lines())),
          m_diff{.merged = *after.graph, .counts = m_lineDiff.counts} {}

    GraphDiff run() && {
        for (const DiffEntry& entry : m_lineDiff.entries)
            link(entry);
        std::vector<int> removedLines;
        for (const DiffEntry& entry : m_lineDiff.entries) {
            if (entry.change == Tint::Kind::Removed && m_before.showsNode(entry.before)) {
                tint(removedName(m_before.ownerOf(entry.before)->name), Tint::Kind::Removed);
                removedLines.push_back(entry.before);
            } else if (entry.change && m_after.showsNode(entry.after)) {
                tint(m_after.ownerOf(entry.after)->name, *entry.change);
            } else if (const Node* owner = entry.change ? laterOwnerOf(entry) : nullptr) {
                tint(owner->name, Tint::Kind::Rewritten);
            }
        }
        // What they read may have moved, so only the end is sure to come after it.
        for (const int line : removedLines)
            appendRemoved(line);
        return std::move(m_diff);
    }

private:
    void link(const DiffEntry& entry) {
        const std::vector<std::string> old = m_before.valuesOf(entry.before);
        const std::vector<std::string> now = m_after.valuesOf(entry.after);
        for (size_t i = 0; i < std::min(old.size(), now.size()); ++i) {
            if (!now[i].empty())
                m_laterValues[old[i]] = now[i];
        }
        if (!m_after.showsNode(entry.after))
            return;
        const Node* node = m_after.ownerOf(entry.after);
        m_diff.merged.nodes[node - m_after.graph().nodes.data()].origins =
            m_after.lines()[entry.after].origins;
        if (m_before.showsNode(entry.before))
            m_laterNodes[m_before.ownerOf(entry.before)] = node;
    }

    const Node* laterOwnerOf(const DiffEntry& entry) const {
        if (entry.after != kNoLine)
            return m_after.ownerOf(entry.after);
        const auto found = m_laterNodes.find(m_before.ownerOf(entry.before));
        return found != m_laterNodes.end() ? found->second : nullptr;
    }

    void tint(const std::string& node, Tint::Kind change) {
        if (m_diff.tints.emplace(node, Tint{.kind = change}).second)
            m_diff.changed.push_back(node);
    }

    std::string declareRemoved(const std::string& value) {
        m_diff.merged.types[removedName(value)] = m_before.graph().typeOf(value);
        return m_laterValues[value] = removedName(value);
    }

    void appendRemoved(int line) {
        Node node = *m_before.ownerOf(line);
        node.name = removedName(node.name);
        node.origins = m_before.lines()[line].origins;
        node.replaceOperands([&](const std::string& value) {
            if (!m_laterValues.contains(value))
                m_diff.merged.inputs.push_back({.kind = InputKind::Constant, .name = declareRemoved(value)});
            return ValueRef{m_laterValues[value]};
        });
        for (std::string& result : node.results) {
            if (!result.empty())
                result = declareRemoved(result);
        }
        m_diff.merged.nodes.push_back(std::move(node));
    }

    PrintedGraph m_before;
    PrintedGraph m_after;
    LineDiff m_lineDiff;
    GraphDiff m_diff;
    std::unordered_map<std::string, std::string> m_laterValues;
    std::unordered_map<const Node*, const Node*> m_laterNodes;
};

} // namespace

bool wasRemoved(const Node& node) {
    return node.name.ends_with(kRemovedSuffix);
}

GraphDiff diffGraphs(const Stage& before, const Stage& after) {
    return Merger(before, after).run();
}

} // namespace fxsleuth::viewers
