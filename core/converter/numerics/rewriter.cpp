#include "core/converter/numerics/rewriter.h"

#include <utility>

namespace fxsleuth::numerics {

Rewriter::Rewriter(Graph& graph)
    : m_graph(graph), m_names(graph), m_original(std::exchange(graph.nodes, {})) {
    for (const Input& input : graph.inputs)
        m_names.reserve(input.target);
}

void Rewriter::keep(Node node) {
    node.replaceOperands(std::bind_front(&Rewriter::current, this));
    m_graph.nodes.push_back(std::move(node));
}

std::string Rewriter::call(const std::string& op,
                           const std::vector<std::pair<std::string, Argument>>& arguments, ValueType type) {
    std::string name = m_names.fresh(std::string(shortOperatorName(op)));
    Node node{.name = name, .op = op, .results = {name}};
    for (const auto& [parameter, value] : arguments)
        node.arguments.push_back({parameter, value, NamedArgument::Passing::Positional});
    m_graph.types[name] = std::move(type);
    m_graph.nodes.push_back(std::move(node));
    return name;
}

std::string Rewriter::clone(const std::string& value) {
    return call("aten.clone.default", {{"self", ValueRef{value}}}, m_graph.typeOf(value));
}

std::string Rewriter::addConstant(const Tensor& data) {
    std::string name = m_names.fresh("observed");
    m_graph.addConstant(name, data);
    return name;
}

void Rewriter::redirect(const std::string& value, const std::string& replacement) {
    m_replacements[value] = replacement;
}

void Rewriter::finish() {
    for (Output& output : m_graph.outputs)
        output.value.replaceValues(std::bind_front(&Rewriter::current, this));
}

Argument Rewriter::current(const std::string& value) const {
    const auto found = m_replacements.find(value);
    return ValueRef{found == m_replacements.end() ? value : found->second};
}

std::optional<std::vector<Tensor>> runRewritten(Program program, const Model& model, Reference& reference,
                                                const Limits& limits) {
    try {
        return tensorsIn(reference.run(Model::store(std::move(program), model.options().operators), limits));
    } catch (const ReferenceError&) {
        return std::nullopt;
    }
}

} // namespace fxsleuth::numerics
