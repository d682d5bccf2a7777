#include "minifier/repro/picture.h"

#include "core/graph/print.h"
#include "core/process/command.h"
#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/repro/shown_text.h"

#include <fmt/ranges.h>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kMaxBoxes = 80;
constexpr size_t kMaxLabelLength = 70;
constexpr size_t kMaxLabelLines = 8;
constexpr Seconds kLayoutTimeout{20};

struct Diagram {
    struct Box {
        bool isOperator = false;
        std::vector<std::string> lines;
    };
    struct Arrow {
        size_t from = 0;
        size_t to = 0;
        std::string label;
    };

    std::vector<Box> boxes;
    std::vector<Arrow> arrows;
};

std::string label(std::string_view text) {
    return asUtf8(printable(text.substr(0, kMaxLabelLength))) + (text.size() > kMaxLabelLength ? "..." : "");
}

Diagram::Box boxOf(const Graph& graph, const Node& node) {
    Diagram::Box box{.isOperator = true, .lines = {label(node.op)}};
    for (const NamedArgument& argument : node.arguments) {
        bool isSetting = !argument.name.empty() && argument.value.as<Subgraph>() == nullptr;
        argument.value.forEachValue([&](const std::string&) { isSetting = false; });
        if (isSetting)
            box.lines.push_back(label(argument.name + "=" + formatArgument(argument.value)));
    }
    for (const std::string& result : node.results) {
        if (!result.empty())
            box.lines.push_back(label(formatType(graph.typeOf(result))));
    }
    if (box.lines.size() > kMaxLabelLines) {
        box.lines.resize(kMaxLabelLines);
        box.lines.back() = "...";
    }
    return box;
}

std::optional<Diagram> diagramOf(const Graph& graph) {
    if (graph.inputs.size() + graph.nodes.size() + graph.outputs.size() > kMaxBoxes)
        return std::nullopt;
    Diagram diagram;
    std::unordered_map<std::string, size_t> producers;
    const auto addArrows = [&](const Argument& operand, std::string_view name) {
        operand.forEachValue([&](const std::string& value) {
            diagram.arrows.push_back({producers.at(value), diagram.boxes.size(), label(name)});
        });
    };
    for (const Input& input : graph.inputs) {
        if (input.literal)
            continue;
        producers[input.name] = diagram.boxes.size();
        const std::string_view kind = input.kind == InputKind::User ? "input" : nameOf(input.kind);
        diagram.boxes.push_back({.lines = {std::string(kind), label(formatType(graph.typeOf(input.name)))}});
    }
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments)
            addArrows(argument.value, node.operands().size() > 1 ? argument.name : "");
        for (const std::string& result : node.results)
            producers[result] = diagram.boxes.size();
        diagram.boxes.push_back(boxOf(graph, node));
    }
    for (const Output& output : graph.outputs) {
        addArrows(output.value, "");
        diagram.boxes.push_back(
            {.lines = {std::string(output.isForUser() ? "output" : nameOf(output.kind))}});
    }
    return diagram;
}

/// A label is read as Markdown and as HTML. An underscore between letters means nothing to either.
std::string forMermaid(std::string_view text) {
    const auto isLetterAt = [&](size_t i) {
        return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
    };
    std::string result;
    for (size_t i = 0; i < text.size(); ++i) {
        const auto c = static_cast<unsigned char>(text[i]);
        const bool isPlain = isLetterAt(i) || c >= 0x80 ||
                             (c == '_' && isLetterAt(i - 1) && isLetterAt(i + 1)) ||
                             std::string_view(" .,=[]+-").find(c) != std::string_view::npos;
        result += isPlain ? std::string(1, text[i]) : fmt::format("#{};", c);
    }
    return result;
}

std::string forGraphviz(std::string_view text) {
    return replaceAll(replaceAll(replaceAll(text, "\\", "\\\\"), "\"", "\\\""), "&", "&amp;");
}

std::string joinLines(const Diagram::Box& box, std::string (*escape)(std::string_view),
                      std::string_view separator) {
    std::vector<std::string> lines;
    std::ranges::transform(box.lines, std::back_inserter(lines), escape);
    return fmt::to_string(fmt::join(lines, separator));
}

} // namespace

std::optional<std::string> mermaidPicture(const Graph& graph) {
    const auto diagram = diagramOf(graph);
    if (!diagram)
        return std::nullopt;
    std::string text = "flowchart TD\n";
    for (size_t i = 0; const Diagram::Box& box : diagram->boxes) {
        const std::string shape = fmt::format("[\"{}\"]", joinLines(box, forMermaid, "<br/>"));
        text += fmt::format("    n{}{}\n", i++, box.isOperator ? shape : "(" + shape + ")");
    }
    for (const auto& [from, to, name] : diagram->arrows)
        text += fmt::format("    n{} -->{} n{}\n", from, name.empty() ? "" : "|\"" + forMermaid(name) + "\"|",
                            to);
    return text;
}

std::optional<std::string> svgPicture(const Graph& graph) {
    const auto diagram = diagramOf(graph);
    if (!diagram)
        return std::nullopt;
    std::string text =
        "digraph repro {\npad=0.2\n"
        "node [shape=box, fontname=Helvetica, fontsize=11, margin=\"0.2,0.08\", color=\"#57606a\"]\n"
        "edge [fontname=Helvetica, fontsize=9, color=\"#57606a\", arrowsize=0.7]\n";
    for (size_t i = 0; const Diagram::Box& box : diagram->boxes) {
        text += fmt::format("n{} [label=\"{}\", {}]\n", i++, joinLines(box, forGraphviz, "\\n"),
                            box.isOperator ? "style=filled, fillcolor=\"#ddf4ff\"" : "style=rounded");
    }
    for (const auto& [from, to, name] : diagram->arrows)
        text += fmt::format("n{} -> n{} [label=\" {}\"]\n", from, to, forGraphviz(name));
    const CommandResult drawn = runCommand({.arguments = {installation::tool("dot"), "-Tsvg"}},
                                           {.timeout = kLayoutTimeout}, text + "}\n");
    if (!drawn.exit.isSuccess())
        throw Error("Graphviz {}: {}", drawn.exit.describe(), printable(firstLine(drawn.errors)));
    return drawn.output;
}

} // namespace fxsleuth::minifier
