#include "viewers/details_panel.h"

#include "core/artifact/artifact.h"
#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QTextEdit>
#include <fmt/format.h>

#include <ranges>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxDescribedNodes = 12;
constexpr qsizetype kMaxCellLength = 1000;

/// The only way for text to get into the page.
QString span(std::string_view text, QColor color = colors().text) {
    const QString shown = displayText(text);
    return "<span style='white-space: pre-wrap; color: " + color.name() + "'>" +
           (shown.size() > kMaxCellLength ? shown.left(kMaxCellLength) + "…" : shown).toHtmlEscaped() +
           "</span>";
}

QString heading(const QString& html) {
    return "<tr><td colspan=2 style='padding: 4px 0'><b>" + html + "</b></td></tr>";
}

/// The title stands beside the first of the lines.
QString section(std::string_view title, const QStringList& lines) {
    if (lines.isEmpty())
        return {};
    return "<tr><td width=96 style='padding: 2px 0'>" + span(title, colors().muted) +
           "</td><td style='padding: 2px 0'>" + lines.join("<br>") + "</td></tr>";
}

QString describeValue(const Graph& graph, const std::string& name) {
    QString html = span("%" + name + " ") + span(formatType(graph.typeOf(name)), colors().type);
    const auto input = std::ranges::find(graph.inputs, name, &Input::name);
    if (input != graph.inputs.end() && input->isWeight())
        html += span(fmt::format("  {} {}", nameOf(input->kind), input->target), colors().muted);
    return html;
}

QString describeArgument(const Graph& graph, const Argument& argument) {
    if (const auto* value = argument.as<ValueRef>())
        return describeValue(graph, value->name);
    QString html = span(formatArgument(argument), colors().warning);
    argument.forEachValue(
        [&](const std::string& name) { html += "<br>" + span("  ") + describeValue(graph, name); });
    return html;
}

QStringList describeSource(const Node& node) {
    const std::optional<SourceFrame> own = userSourceLine(node);
    const std::vector<SourceFrame> frames = sourceStack(node);
    QStringList lines;
    for (const SourceFrame& frame : std::views::reverse(frames)) {
        const bool isOwn = own && frame.file == own->file && frame.line == own->line;
        // The folders of an installed package say nothing, and would push the code out of sight.
        constexpr std::string_view kPackages = "site-packages/";
        const size_t packages = frame.file.rfind(kPackages);
        const std::string file =
            packages == std::string::npos ? frame.file : frame.file.substr(packages + kPackages.size());
        const QString code = span(frame.code, isOwn ? colors().text : colors().muted);
        lines +=
            span(fmt::format("{}:{}  ", file, frame.line), isOwn ? colors().accent : colors().muted) + code;
    }
    return lines;
}

/// What an artifact says about an operator and its tensors.
QStringList describeFacts(const Node& node) {
    QStringList lines;
    if (!node.metadata || !node.metadata->contains(kPositionKey))
        return lines;
    for (const auto& [key, text] : *node.metadata) {
        if (key == "nn_module_stack")
            continue;
        for (const std::string_view line : split(text, '\n'))
            lines += span(replaceAll(key, "_", " ") + "  ", colors().muted) + span(line);
    }
    return lines;
}

QString describeNode(const Graph& graph, const Node& node) {
    QStringList arguments;
    for (const NamedArgument& argument : node.arguments) {
        arguments += span(argument.name.empty() ? "" : argument.name + " = ", colors().muted) +
                     describeArgument(graph, argument.value);
    }
    QStringList results;
    for (const std::string& result : node.results)
        results += result.empty() ? span("None") : describeValue(graph, result);
    QStringList module;
    if (const auto stack = moduleStack(node); !stack.empty())
        module += span(stack.back().path.empty() ? "(top level)" : stack.back().path) +
                  span("  " + stack.back().type, colors().muted);
    return heading(span(node.name + "  ") + span(node.op, colors().op)) + section("Arguments", arguments) +
           section("Results", results) + section("Module", module) + section("Source", describeSource(node)) +
           section("In the file", describeFacts(node));
}

QString describeOperatorCounts(const std::vector<const Node*>& nodes) {
    std::map<std::string_view, size_t> counts;
    for (const Node* node : nodes)
        ++counts[shortOperatorName(node->op)];
    std::vector<std::pair<std::string_view, size_t>> commonestFirst(counts.begin(), counts.end());
    std::ranges::stable_sort(commonestFirst, std::greater(), &std::pair<std::string_view, size_t>::second);
    QStringList entries;
    for (const auto& [op, count] : commonestFirst)
        entries += span(fmt::format("{}\u00a0×\u00a0", count), colors().muted) + span(op, colors().op);
    return section("Operators", {entries.join(", ")});
}

QString describeSignature(const Graph& graph, const OriginSet* selected) {
    QStringList inputs;
    for (const Input* input : graph.userInputs()) {
        if (selected == nullptr || selected->contains(input->name))
            inputs += input->literal ? span(input->name + " = " + formatArgument(*input->literal))
                                     : describeValue(graph, input->name);
    }
    QStringList outputs;
    if (selected == nullptr || selected->contains(kReturnOrigin)) {
        for (const Output& output : graph.outputs)
            outputs += describeArgument(graph, output.value);
    }
    return section("Inputs", inputs) + section("Outputs", outputs);
}

} // namespace

DetailsPanel::DetailsPanel(SelectionModel& selection, QWidget* parent)
    : QWidget(parent), m_selection(selection), m_note(plainLabel({}, Ink::Muted)), m_text(new QTextEdit) {
    m_text->setObjectName("details");
    m_text->setAccessibleName("Details");
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setFont(codeFont(12));
    m_text->document()->setDocumentMargin(10);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(paneHeader("Details", m_note));
    column->addWidget(m_text, 1);
    connect(&selection, &SelectionModel::selectionChanged, this, &DetailsPanel::refresh);
}

void DetailsPanel::setGraph(std::shared_ptr<const Graph> graph) {
    m_graph = std::move(graph);
    refresh();
}

void DetailsPanel::refresh() {
    if (!m_graph)
        return;
    const OriginSet& selected = m_selection.selected();
    std::vector<const Node*> nodes;
    for (const Node& node : m_graph->nodes) {
        if (selected.empty() || containsAny(selected, originsOf(node)))
            nodes.push_back(&node);
    }
    QString rows = describeSignature(*m_graph, selected.empty() ? nullptr : &selected);
    if (nodes.size() > 1)
        rows += describeOperatorCounts(nodes);
    QString note = "The whole model. Select a node or a line to see its arguments and source.";
    if (!selected.empty()) {
        for (const Node* node : nodes | std::views::take(kMaxDescribedNodes))
            rows += describeNode(*m_graph, *node);
        note = nodes.size() > 1 ? displayText(countOf(nodes.size(), "node")) : "";
        if (nodes.size() > kMaxDescribedNodes)
            note += QString(", of which the first %1 are described").arg(kMaxDescribedNodes);
    }
    m_note->setText(note);
    m_text->setHtml("<table width='100%' cellspacing=0>" + rows + "</table>");
}

} // namespace fxsleuth::viewers
