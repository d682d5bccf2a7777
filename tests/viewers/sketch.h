#pragma once

#include "core/support/text.h"
#include "viewers/structure/module_tree.h"

#include <fmt/format.h>

namespace fxsleuth::test {

/// Builds a graph with the user input `x`. Its last node is its output.
class Sketch {
public:
    Sketch() { addInput(InputKind::User, "x"); }

    Sketch& weight(const std::string& name) { return addInput(InputKind::Parameter, name); }

    /// `modules` is like "block block.relu@1": the paths from the outermost, with the call after an @.
    /// "-" means that torch recorded nothing. As in torch, the node `relu_3` has the operator `relu`.
    Sketch& node(const std::string& name, std::string_view modules, const std::vector<std::string>& operands,
                 std::vector<std::string> origins = {}) {
        const size_t lastLetter = name.find_last_not_of("0123456789");
        const size_t numbering =
            lastLetter < name.size() && name[lastLetter] == '_' ? lastLetter : name.size();
        Node node{.name = name,
                  .op = "aten." + name.substr(0, numbering) + ".default",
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

/// A residual layer `net.N` for each letter, which names its first operator. All read one mask.
inline Sketch layers(std::string_view kinds, std::string_view container = "") {
    Sketch sketch;
    sketch.node("mask", "", {"x"});
    std::string stream = "x";
    for (size_t i = 0; i < kinds.size(); ++i) {
        const auto name = [&](auto op) { return fmt::format("{}_{}", op, i); };
        const std::string modules = fmt::format("{} net.{}", container, i);
        sketch.node(name(kinds[i]), modules, {stream}).node(name("mul"), modules, {name(kinds[i]), "mask"});
        sketch.node(name("add"), modules, {stream, name("mul")});
        stream = name("add");
    }
    return sketch;
}

/// A chain of modules, in each of which two edges cannot help crossing.
inline Sketch tangles(const std::vector<std::string>& modules) {
    Sketch sketch;
    std::string stream = "x";
    for (size_t i = 0; i < modules.size(); ++i) {
        const auto name = [&](std::string_view op) { return fmt::format("{}_{}", op, i); };
        sketch.node(name("sin"), modules[i], {stream}).node(name("cos"), modules[i], {stream});
        sketch.node(name("add"), modules[i], {name("sin"), name("cos")});
        sketch.node(name("sub"), modules[i], {name("sin"), name("cos")});
        sketch.node(name("mul"), modules[i], {name("add"), name("sub")});
        stream = name("mul");
    }
    return sketch;
}

inline viewers::ItemId itemTitled(const viewers::ModuleTree& tree, std::string_view title) {
    for (viewers::ItemId id = 0; id < tree.size(); ++id) {
        if (tree[id].title == title)
            return id;
    }
    throw std::out_of_range(fmt::format("no item is titled {}", title));
}

} // namespace fxsleuth::test
