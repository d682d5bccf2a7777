#include "viewers/navigation/search.h"

#include "core/artifact/artifact.h"
#include "core/graph/source_info.h"
#include "core/support/error.h"

#include <unordered_set>

namespace fxsleuth::viewers {
namespace {

using Field = Term::Field;

class Searcher {
public:
    Searcher(const Query& query, const Haystack& haystack, std::stop_token stop, Seconds patience)
        : m_query(query), m_model(*haystack.model), m_stop(std::move(stop)), m_patience(patience),
          m_result{.haystack = haystack} {}

    SearchResult run() && {
        const Haystack& haystack = m_result.haystack;
        if (haystack.includesModel)
            searchGraph(m_model.graph());
        for (const int position : haystack.includedStages) {
            m_earlier.merge(m_current);
            m_current.clear();
            m_stage = position;
            const Stage& stage = haystack.stages->at(position);
            // A stage with a note has nodes whose names may match the model's by chance.
            m_isOwnOrigin = stage.note.empty();
            if (stage.graph) {
                searchGraph(*stage.graph);
                continue;
            }
            for (const Line& line : stage.text) {
                if (Hit hit{.line = &line, .origins = line.origins}; isWanted(hit))
                    add(std::move(hit));
            }
        }
        return std::move(m_result);
    }

private:
    std::vector<std::string> linksOf(const Node& node) const {
        return m_isOwnOrigin ? originsOf(node) : node.origins;
    }

    void searchGraph(const Graph& graph) {
        for (const Input* input : graph.userInputs()) {
            if (Hit hit{.graph = &graph, .input = input, .origins = {input->name}}; isWanted(hit))
                add(std::move(hit));
        }
        searchNodes(graph, nullptr);
        std::optional<GraphIndex> index;
        for (const Input& input : graph.inputs) {
            Hit hit{.graph = &graph, .input = &input};
            if (!input.isWeight() || !isWanted(hit))
                continue;
            if (!index)
                index.emplace(graph);
            for (const size_t user : index->usersOf(input.name)) {
                hit.owner = hit.owner != nullptr ? hit.owner : &graph.nodes[user];
                std::ranges::move(linksOf(graph.nodes[user]), std::back_inserter(hit.origins));
            }
            add(std::move(hit));
        }
    }

    void searchNodes(const Graph& graph, const Node* outer) {
        for (const Node& node : graph.nodes) {
            const Node* owner = outer != nullptr ? outer : &node;
            Hit hit{.graph = &graph,
                    .node = &node,
                    .owner = owner,
                    .origins = node.origins.empty() ? linksOf(*owner) : node.origins};
            if (isWanted(hit))
                add(std::move(hit));
            for (const NamedArgument& argument : node.arguments) {
                if (const auto* body = argument.value.as<Subgraph>())
                    searchNodes(*body->graph, owner);
            }
        }
    }

    bool isWanted(const Hit& hit) const {
        throwIfCancelled(m_stop);
        if (std::chrono::steady_clock::now() - m_start >= m_patience)
            throw Error("The search takes too long. Simplify it, or search one stage at a time.");
        return std::ranges::all_of(m_query,
                                   [&](const Term& term) { return holds(term, hit) != term.isNegated(); });
    }

    bool holds(const Term& term, const Hit& hit) const {
        const auto asks = [&](Field field) { return term.field() == field || term.field() == Field::Any; };
        if (asks(Field::Name) && hasName(term, hit))
            return true;
        if (asks(Field::Operator) && hasOperator(term, hit))
            return true;
        if ((asks(Field::Shape) || asks(Field::DType)) && hasType(term, hit))
            return true;
        if (asks(Field::Module) && hasModule(term, hit))
            return true;
        return term.field() == Field::Source && hasSource(term, hit);
    }

    static bool hasName(const Term& term, const Hit& hit) {
        if (hit.line != nullptr)
            return term.matches(hit.line->text);
        if (hit.input != nullptr)
            return term.matches(hit.input->name) ||
                   (hit.input->isWeight() && term.matches(hit.input->target));
        const auto matches = [&](const std::string& name) { return term.matches(name); };
        if (matches(hit.node->name) || std::ranges::any_of(hit.node->results, matches))
            return true;
        const Metadata* metadata = hit.node->metadata.get();
        return metadata != nullptr && metadata->contains(kTensorNameKey) &&
               matches(metadata->find(kTensorNameKey)->second);
    }

    static bool hasOperator(const Term& term, const Hit& hit) {
        if (hit.line != nullptr)
            return term.matches(hit.line->text);
        return hit.node != nullptr &&
               (term.matches(shortOperatorName(hit.node->op)) || term.matches(hit.node->op));
    }

    static bool hasType(const Term& term, const Hit& hit) {
        const auto matches = [&](const std::string& value) {
            const auto type = hit.graph->types.find(value);
            return type != hit.graph->types.end() && term.matches(type->second);
        };
        if (hit.node != nullptr)
            return std::ranges::any_of(hit.node->results, matches);
        return hit.input != nullptr && matches(hit.input->name);
    }

    /// A stage's node has the modules and the source of the model's nodes behind it.
    template <typename Test>
    bool anyNodeBehind(const Hit& hit, Test test) const {
        if (hit.node != nullptr && test(*hit.node))
            return true;
        return std::ranges::any_of(hit.origins, [&](const std::string& origin) {
            const Node* node = m_model.firstNodeFrom(origin);
            return node != nullptr && node != hit.node && test(*node);
        });
    }

    bool hasModule(const Term& term, const Hit& hit) const {
        return anyNodeBehind(hit, [&](const Node& node) {
            const std::vector<ModuleFrame> stack = moduleStack(node);
            // The classes around a node would make a plain word, such as "net", match everything.
            const size_t outermost = term.field() == Field::Any && !stack.empty() ? stack.size() - 1 : 0;
            return std::any_of(stack.begin() + outermost, stack.end(), [&](const ModuleFrame& frame) {
                return term.matches(frame.path) || term.matches(frame.type.substr(frame.type.rfind('.') + 1));
            });
        });
    }

    bool hasSource(const Term& term, const Hit& hit) const {
        return anyNodeBehind(hit, [&](const Node& node) {
            return std::ranges::any_of(sourceStack(node), [&](const SourceFrame& frame) {
                return term.matches(formatSourceLine(frame));
            });
        });
    }

    static std::string identityOf(const Hit& hit) {
        if (hit.line != nullptr)
            return hit.line->text;
        std::string identity = hit.node != nullptr ? hit.node->name + " " + hit.node->op : hit.input->name;
        for (const std::string& value :
             hit.node != nullptr ? hit.node->results : std::vector{hit.input->name}) {
            if (const auto type = hit.graph->types.find(value); type != hit.graph->types.end())
                identity += " " + formatType(type->second);
        }
        return identity;
    }

    void add(Hit hit) {
        if (!m_result.haystack.includedStages.empty()) {
            std::string identity = identityOf(hit);
            if (m_earlier.contains(identity))
                return;
            m_current.insert(std::move(identity));
        }
        hit.stage = m_stage;
        m_result.origins.insert(hit.origins.begin(), hit.origins.end());
        m_result.hits.push_back(std::move(hit));
    }

    const Query& m_query;
    const IndexedGraph& m_model;
    std::stop_token m_stop;
    Seconds m_patience;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    int m_stage = Hit::kModel;
    bool m_isOwnOrigin = true;
    std::unordered_set<std::string> m_earlier;
    std::unordered_set<std::string> m_current;
    SearchResult m_result;
};

} // namespace

SearchResult search(const Query& query, const Haystack& haystack, const std::stop_token& stop,
                    Seconds patience) {
    return Searcher(query, haystack, stop, patience).run();
}

} // namespace fxsleuth::viewers
