#pragma once

#include "core/support/text.h"
#include "viewers/module_tree.h"

#include <fmt/format.h>

namespace fxsleuth::test {

/// Builds a graph with the user input `x`. Its last node is its output.
class Sketch {
public:
    Sketch() { addInput(InputKind::User, "x"); }

    Sketch& weight(const std::string& name) { return addInput(InputKind::Parameter, name); }

    /// `modules` is like "block block.relu@1": the paths from the outermost, with the call after an @.
    /// "-" means that torch recorded nothing.
    Sketch& node(const std::string& name, std::string_view modules, const std::vector<std::string>& operands,
                 std::vector<std::string> origins = {}) {
        Node node{.name = name,
                  .op = "aten." + name + ".default",
                  .results = {name},
                  .origins = std::move(origins)};
        for (const std::string& operand : operands)
            node.arguments.push_back({.value = ValueRef{operand}});
        std::string stack = "L__self__,,Net";
        for (const std::string_view call : split(modules, ' ')) {
            if (!call.empty())
                stack += fmt::format(";L__self__{},{},models.Block", call, call.substr(0, call.find('@')));
        }
        if (modules != "-")
            node.metadata = std::make_shared<Metadata>(Metadata{{"nn_module_stack", stack}});
        m_graph.types[name] = ValueType::tensor(DType::Float32, {2});
        m_graph.nodes.push_back(std::move(node));
        m_graph.outputs = {{.value = ValueRef{name}}};
        return *this;
    }

    std::shared_ptr<const Graph> graph() const { return std::make_shared<Graph>(m_graph); }
    viewers::ModuleTree tree() const { return viewers::ModuleTree(graph()); }

private:
    Sketch& addInput(InputKind kind, const std::string& name) {
        m_graph.inputs.push_back({.kind = kind, .name = name});
        m_graph.types[name] = ValueType::tensor(DType::Float32, {2});
        return *this;
    }

    Graph m_graph;
};

inline viewers::ItemId itemTitled(const viewers::ModuleTree& tree, std::string_view title) {
    for (viewers::ItemId id = 0; id < tree.size(); ++id) {
        if (tree[id].title == title)
            return id;
    }
    throw std::out_of_range(fmt::format("no item is titled {}", title));
}

} // namespace fxsleuth::test
