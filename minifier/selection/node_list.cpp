#include "minifier/selection/node_list.h"

#include "core/graph/source_info.h"
#include "core/support/edit_distance.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kRangeMark = "..";
constexpr std::string_view kModuleMark = ".*";

using Modules = std::map<std::string, NodeSet, std::less<>>;

/// With containers such as "layers", which are never called and so appear only inside paths.
Modules modulesOf(const Graph& graph) {
    Modules modules;
    for (size_t node = 0; node < graph.nodes.size(); ++node) {
        for (const ModuleFrame& frame : moduleStack(graph.nodes[node])) {
            for (std::string_view path = frame.path; !path.empty();) {
                auto module = modules.find(path);
                if (module == modules.end())
                    module = modules.emplace(path, NodeSet()).first;
                else if (module->second.back() == node)
                    break;
                module->second.push_back(node);
                const size_t dot = path.rfind('.');
                path = path.substr(0, dot == std::string_view::npos ? 0 : dot);
            }
        }
    }
    return modules;
}

/// What the words of a list mean in one graph, which must outlive it.
class Names {
public:
    explicit Names(const Graph& graph) : m_graph(graph) {
        for (size_t node = 0; node < graph.nodes.size(); ++node)
            m_positions.emplace(graph.nodes[node].name, node);
    }

    std::optional<size_t> findNode(std::string_view name) const {
        const auto found = m_positions.find(name);
        return found == m_positions.end() ? std::nullopt : std::optional(found->second);
    }

    size_t node(std::string_view name) const {
        if (const auto position = findNode(name))
            return *position;
        refuse("node", name, {});
    }

    const Modules& modules() {
        if (!m_modules)
            m_modules = modulesOf(m_graph);
        return *m_modules;
    }

    NodeSet nodesOf(std::string_view word) {
        if (const auto position = findNode(word))
            return {*position};
        if (const size_t mark = word.find(kRangeMark); mark != std::string_view::npos)
            return range(trim(word.substr(0, mark)), trim(word.substr(mark + kRangeMark.size())));
        if (word.ends_with(kModuleMark))
            word.remove_suffix(kModuleMark.size());
        if (const auto module = modules().find(word); module != modules().end())
            return module->second;
        refuse("node or module", word, modules());
    }

    /// Empty if a list cannot hold this path.
    std::string wordForModule(const std::string& path) const {
        if (path.find(',') != std::string::npos || path.find(kRangeMark) != std::string::npos ||
            path.ends_with('.') || path.ends_with(kModuleMark) || trim(path) != path)
            return {};
        return findNode(path) ? path + std::string(kModuleMark) : path;
    }

private:
    NodeSet range(std::string_view firstName, std::string_view lastName) const {
        if (firstName.empty() || lastName.empty())
            throw Error("a range of nodes needs both of its ends, as in FIRST..LAST");
        const size_t first = node(firstName);
        const size_t last = node(lastName);
        if (last < first)
            throw Error("{0} runs after {1}; write {1}..{0}", printable(firstName), printable(lastName));
        return nodeRange(first, last + 1);
    }

    [[noreturn]] void refuse(std::string_view kind, std::string_view word, const Modules& modules) const {
        // Beyond this nothing is a slip of the finger, and comparing is slow.
        constexpr size_t kLongestCompared = 200;
        std::pair<size_t, std::string_view> nearest{SIZE_MAX, ""};
        const auto consider = [&](std::string_view name) {
            if (const size_t distance = editDistance(word.substr(0, kLongestCompared), name);
                distance < nearest.first)
                nearest = {distance, name};
        };
        std::ranges::for_each(m_graph.nodes, consider, &Node::name);
        std::ranges::for_each(std::views::keys(modules), consider);
        throw Error(
            "the model has no {} {}; {}fxsleuth inspect lists its nodes", kind, printable(word),
            nearest.second.empty() ? "" : fmt::format("the nearest is {}, and ", printable(nearest.second)));
    }

    const Graph& m_graph;
    std::unordered_map<std::string_view, size_t> m_positions;
    std::optional<Modules> m_modules;
};

/// A word of a list, for the nodes from one place in the chosen set up to another.
struct Word {
    size_t first = 0;
    size_t end = 0;
    std::string text;
};

/// Finds the cheapest way to cover the set with names, ranges and unbroken modules. A module that is called
/// in several places then replaces the words that it covers, if it is shorter.
class ListWriter {
public:
    ListWriter(const Graph& graph, Names& names, NodeSet nodes)
        : m_graph(graph), m_nodes(std::move(nodes)), m_modulesEndingAt(m_nodes.size() + 1) {
        if (m_nodes.size() < 2)
            return;
        for (const auto& [path, members] : names.modules()) {
            std::string text = names.wordForModule(path);
            const auto isChosen = [&](size_t node) { return contains(m_nodes, node); };
            if (members.size() < 2 || text.empty() || !std::ranges::all_of(members, isChosen))
                continue;
            const size_t first = placeOf(members.front());
            const size_t end = placeOf(members.back()) + 1;
            if (end - first == members.size())
                m_modulesEndingAt[end].push_back({first, end, std::move(text)});
            else
                m_brokenModules.emplace_back(std::move(text), &members);
        }
    }

    std::vector<std::string> write() && {
        coverInOrder();
        std::ranges::stable_sort(m_brokenModules, std::greater(),
                                 [](const auto& module) { return module.second->size(); });
        for (const auto& [text, members] : m_brokenModules)
            tryInPlaceOfWords(text, *members);
        std::vector<std::string> texts;
        for (Word& word : std::views::values(m_words))
            texts.push_back(std::move(word.text));
        return texts;
    }

private:
    size_t placeOf(size_t node) const { return std::ranges::lower_bound(m_nodes, node) - m_nodes.begin(); }
    const std::string& nameAt(size_t place) const { return m_graph.nodes[m_nodes[place]].name; }

    void coverInOrder() {
        // For the first so many nodes: the length of their best list, and its last word.
        std::vector<size_t> lengths(m_nodes.size() + 1);
        std::vector<Word> lastWords(m_nodes.size() + 1);
        size_t rangeStart = 0;
        const auto costOfStart = [&](size_t place) { return lengths[place] + nameAt(place).size(); };
        for (size_t last = 0; last < m_nodes.size(); ++last) {
            std::vector<Word> options = std::move(m_modulesEndingAt[last + 1]);
            options.push_back({last, last + 1, nameAt(last)});
            const bool continuesRun = last > 0 && m_nodes[last] == m_nodes[last - 1] + 1;
            if (continuesRun)
                options.push_back(
                    {rangeStart, last + 1, fmt::format("{}..{}", nameAt(rangeStart), nameAt(last))});
            const auto cost = [&](const Word& word) { return lengths[word.first] + word.text.size() + 1; };
            lastWords[last + 1] = *std::ranges::min_element(options, {}, cost);
            lengths[last + 1] = cost(lastWords[last + 1]);
            if (!continuesRun || costOfStart(last) < costOfStart(rangeStart))
                rangeStart = last;
        }
        for (size_t end = m_nodes.size(); end > 0; end = lastWords[end].first)
            m_words[lastWords[end].first] = lastWords[end];
    }

    void tryInPlaceOfWords(const std::string& text, const NodeSet& members) {
        std::vector<size_t> covered;
        size_t saved = 0;
        for (size_t member = 0; member < members.size(); ++member) {
            const auto word = m_words.find(placeOf(members[member]));
            if (word == m_words.end() || word->second.end == word->second.first)
                continue;
            const size_t lastMember = member + word->second.end - word->second.first - 1;
            if (lastMember < members.size() && members[lastMember] == m_nodes[word->second.end - 1]) {
                covered.push_back(word->first);
                saved += word->second.text.size() + 1;
            }
        }
        if (saved <= text.size() + 1)
            return;
        for (const size_t first : covered)
            m_words.erase(first);
        // With no extent, no other module can take its place.
        m_words[covered.front()] = {.text = text};
    }

    const Graph& m_graph;
    NodeSet m_nodes;
    std::vector<std::vector<Word>> m_modulesEndingAt;
    std::vector<std::pair<std::string, const NodeSet*>> m_brokenModules;
    /// By their first places.
    std::map<size_t, Word> m_words;
};

} // namespace

std::vector<std::string> parseNodeList(const Graph& graph, std::string_view list) {
    Names names(graph);
    std::vector<bool> isChosen(graph.nodes.size());
    for (const std::string_view word : split(list, ',')) {
        if (trim(word).empty())
            continue;
        for (const size_t node : names.nodesOf(trim(word)))
            isChosen[node] = true;
    }
    std::vector<std::string> chosen;
    for (size_t node = 0; node < isChosen.size(); ++node) {
        if (isChosen[node])
            chosen.push_back(graph.nodes[node].name);
    }
    if (chosen.empty())
        throw Error("the list of nodes is empty; give names, FIRST..LAST ranges or modules, between commas");
    return chosen;
}

std::string formatNodeList(const Graph& graph, const std::vector<std::string>& names) {
    Names known(graph);
    std::vector<size_t> nodes;
    std::vector<std::string> unknown;
    for (const std::string& name : names) {
        if (const auto position = known.findNode(name))
            nodes.push_back(*position);
        else
            unknown.push_back(name);
    }
    std::vector<std::string> words = ListWriter(graph, known, toNodeSet(std::move(nodes))).write();
    words.insert(words.end(), unknown.begin(), unknown.end());
    return fmt::to_string(fmt::join(words, ","));
}

NodeSet positionsOf(const Graph& graph, const std::vector<std::string>& names) {
    const Names known(graph);
    std::vector<size_t> nodes(names.size());
    std::ranges::transform(names, nodes.begin(), [&](const std::string& name) { return known.node(name); });
    return toNodeSet(std::move(nodes));
}

} // namespace fxsleuth::minifier
