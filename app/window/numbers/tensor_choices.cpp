#include "app/window/numbers/tensor_choices.h"

#include "core/graph/uses.h"

#include <unordered_set>

namespace fxsleuth::app {
namespace {

constexpr size_t kMostChoices = 300;

class Chooser {
public:
    explicit Chooser(const Document& document) : m_document(document), m_graph(document.tree->graph()) {}

    void addSelected(const viewers::OriginSet& selected) {
        if (selected.contains(viewers::kReturnOrigin)) {
            for (const std::string& value : outputValues(m_graph))
                add(m_graph, value, "output", m_graph.nodes.size());
        }
        for (size_t position = m_graph.nodes.size(); position-- > 0 && m_choices.size() < kMostChoices;) {
            const Node& node = m_graph.nodes[position];
            if (!viewers::containsAny(selected, viewers::originsOf(node)))
                continue;
            for (const std::string& result : node.results)
                add(m_graph, result, "result", position + 1);
            for (const std::string& operand : node.operands())
                add(m_graph, operand, "operand", position);
        }
        for (const Input& input : m_graph.inputs) {
            if (selected.contains(input.name) && m_choices.size() < kMostChoices)
                add(m_graph, input.name, "input", 0);
        }
    }

    /// What a converter made of the weights, or what a delegate holds.
    void addPicked(const viewers::Pick& pick) {
        if (!pick.graph || pick.graph.get() == &m_graph)
            return;
        const std::unordered_set<std::string_view> picked(pick.nodes.begin(), pick.nodes.end());
        for (const Node& node : pick.graph->nodes) {
            if (m_choices.size() >= kMostChoices || !picked.contains(node.name))
                continue;
            for (const std::string& operand : node.operands()) {
                if (pick.graph->findWeight(operand) != nullptr)
                    add(*pick.graph, operand, "stage constant", 0);
            }
        }
    }

    void addWanted(const std::string& name) { add(m_graph, name, "result", 0); }

    std::vector<TensorChoice> finish() && {
        findInputs();
        for (size_t position = 0; position < m_graph.nodes.size(); ++position) {
            for (const std::string& result : m_graph.nodes[position].results) {
                TensorChoice* choice = findUnresolved(result);
                if (choice == nullptr)
                    continue;
                choice->producer = position;
                choice->position = std::max(choice->position, position + 1);
                if (!m_document.model)
                    choice->whyMissing = "An artifact by itself is not run, so only its weights have values.";
            }
        }
        return std::move(m_choices);
    }

private:
    void add(const Graph& graph, const std::string& name, const char* role, size_t position) {
        const auto type = graph.types.find(name);
        if (type == graph.types.end() || !type->second.isTensor() ||
            !m_places.emplace(name, m_choices.size()).second)
            return;
        TensorChoice& choice = m_choices.emplace_back(
            TensorChoice{.name = name, .role = role, .type = formatType(type->second), .position = position});
        if (const Tensor* data = graph.findWeight(name)) {
            choice.data = *data;
            choice.role = &graph == &m_graph ? "weight" : role;
        }
    }

    TensorChoice* findUnresolved(const std::string& name) {
        const auto place = m_places.find(name);
        return place == m_places.end() || m_choices[place->second].data ? nullptr : &m_choices[place->second];
    }

    void findInputs() {
        const std::vector<const Input*> userInputs = m_graph.userInputs();
        for (const Input& input : m_graph.inputs) {
            TensorChoice* choice = findUnresolved(input.name);
            if (choice == nullptr)
                continue;
            choice->role = input.isWeight() ? "weight" : "input";
            const size_t place = std::ranges::find(userInputs, &input) - userInputs.begin();
            if (m_document.model && m_document.model->program().exampleInputs && place < userInputs.size()) {
                if (const auto* example = std::get_if<Tensor>(&judgedModel(m_document).inputs().at(place)))
                    choice->data = *example;
            }
            if (!choice->data)
                choice->whyMissing = fmt::format("The file holds no values for this {}.", choice->role);
        }
    }

    const Document& m_document;
    const Graph& m_graph;
    std::vector<TensorChoice> m_choices;
    std::unordered_map<std::string, size_t> m_places;
};

} // namespace

const Model& judgedModel(const Document& document) {
    const std::optional<Verdict>& verdict = document.verdict;
    return verdict && verdict->withFailingInputs ? *verdict->withFailingInputs : *document.model;
}

std::vector<TensorChoice> listTensors(const Document& document, const viewers::SelectionModel& selection,
                                      const std::string& wanted) {
    Chooser chooser(document);
    chooser.addSelected(selection.selected());
    chooser.addPicked(selection.pick());
    chooser.addWanted(wanted);
    return std::move(chooser).finish();
}

} // namespace fxsleuth::app
