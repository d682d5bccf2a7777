#include "viewers/navigation/details_page.h"

#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "viewers/navigation/details_facts.h"
#include "viewers/navigation/rich_text.h"
#include "viewers/stages/graph_diff.h"

#include <numeric>
#include <ranges>

namespace fxsleuth::viewers {
namespace {

using namespace rich;

constexpr size_t kMaxNodes = 6;
constexpr size_t kMaxLines = 12;
constexpr size_t kMaxOperators = 60;

QString bold(std::string_view text) {
    return "<b>" + span(text) + "</b>";
}

/// Keeps a caller to one line.
std::string shortened(const std::string& code) {
    constexpr qsizetype kMaxLength = 44;
    const QString text = QString::fromStdString(code);
    return text.size() > kMaxLength ? text.left(kMaxLength).toStdString() + "…" : code;
}

/// Describes parts of one graph: the model's, or a stage's.
class Describer {
public:
    Describer(const DetailsRequest& request, const IndexedGraph& indexed, DetailsPage& page)
        : m_request(request), m_indexed(indexed), m_graph(indexed.graph()), m_index(indexed.index()),
          m_isModel(&indexed == request.model.get()), m_links(page.links) {}

    QString node(size_t position, const std::string& note) {
        const Node& node = m_graph.nodes[position];
        const QString results =
            section("Results", firstOf(node.results, kMaxLines, [&](const std::string& name) {
                        return name.empty() ? span("None") : value(name, false);
                    }));
        // What read a removed node is in the earlier stage.
        const QString readers = wasRemoved(node) ? "" : section("Read by", readersOf(node.results));
        return block(bold(node.name) + span("  " + node.op, colors().op) +
                         describeModule(m_graph, {position}) + span("   " + note, colors().accent),
                     {{36, section("Arguments", arguments(node))},
                      {26, results + readers},
                      {38, section("Source", source(node)) + section("In the file", describeFacts(node))}},
                     m_request.isWide);
    }

    QString input(const Input& input) {
        return block(
            bold(input.name) + muted(fmt::format("  {}", nameOf(input.kind))),
            {{36, section("Value", {inputValue(input)})}, {64, section("Read by", readersOf({input.name}))}},
            m_request.isWide);
    }

    QString outputs() {
        return block(bold("return"), {{100, section("Outputs", outputValues())}}, m_request.isWide);
    }

    /// Several nodes as one: what flows into them, and what out.
    QString region(const std::vector<size_t>& nodes) {
        const auto isOutside = [&](size_t node) { return !std::ranges::binary_search(nodes, node); };
        std::vector<std::string> reads;
        std::vector<std::string> gives;
        OriginSet seen;
        for (const size_t position : nodes) {
            for (const std::string& operand : m_graph.nodes[position].operands()) {
                const std::optional<size_t> producer = m_index.producerOf(operand);
                if ((producer ? isOutside(*producer) : !isWeight(operand)) && seen.insert(operand).second)
                    reads.push_back(operand);
            }
            for (const std::string& result : m_graph.nodes[position].results) {
                if (m_index.isOutput(result) || std::ranges::any_of(m_index.usersOf(result), isOutside))
                    gives.push_back(result);
            }
        }
        const auto describe = [&](const std::string& name) { return value(name, true); };
        const std::string more =
            nodes.size() > kMaxNodes ? fmt::format("   The first {} are described below.", kMaxNodes) : "";
        return block(bold(countOf(nodes.size(), "node")) + describeModule(m_graph, nodes) + muted(more),
                     {{36, section("Inputs", firstOf(reads, kMaxLines, describe))},
                      {26, section("Outputs", firstOf(gives, kMaxLines, describe))},
                      {38, section("Operators", operatorCounts(nodes))}},
                     m_request.isWide);
    }

    QString whole() {
        std::vector<size_t> nodes(m_graph.nodes.size());
        std::iota(nodes.begin(), nodes.end(), 0);
        const QStringList inputs =
            firstOf(m_graph.userInputs(), kMaxLines, [&](const Input* input) { return inputValue(*input); });
        return block(bold("The whole model") + span("  " + countOf(nodes.size(), "node")) +
                         muted("   Select a node or a line to see its arguments and source."),
                     {{30, section("Inputs", inputs) + section("Outputs", outputValues())},
                      {25, section("Weights", describeWeights(m_graph))},
                      {45, section("Operators", operatorCounts(nodes))}},
                     m_request.isWide);
    }

private:
    QString link(DetailsPage::Link target, const QString& html) {
        m_links.push_back(std::move(target));
        return anchor(QString::number(m_links.size() - 1), html);
    }

    QString linkTo(const Node& node, std::string_view text) {
        const std::vector<std::string> origins =
            m_isModel || m_request.stageLabel.keepsNames ? originsOf(node) : node.origins;
        return link(
            DetailsPage::Select{
                {origins.begin(), origins.end()},
                {m_indexed.shared(), {node.name}, m_isModel ? StageLabel() : m_request.stageLabel}},
            span(text, colors().accent));
    }

    bool isWeight(const std::string& name) const {
        const Input* input = m_index.findInput(name);
        return input != nullptr && input->isWeight();
    }

    QString value(const std::string& name, bool leadsToProducer) {
        const ValueType& type = m_graph.typeOf(name);
        const std::optional<size_t> producer = m_index.producerOf(name);
        const Input* input = m_index.findInput(name);
        QString html = span("%" + name);
        if (isWeight(name))
            html = input->target.empty() ? html : span(input->target);
        else if (leadsToProducer && producer)
            html = linkTo(m_graph.nodes[*producer], "%" + name);
        else if (leadsToProducer)
            html = link(DetailsPage::Select{{name}}, span("%" + name, colors().accent));
        html += " " + span(replaceAll(formatType(type), " ", "\u00a0"), colors().type);
        const bool hasData = isWeight(name) ? m_graph.findWeight(name) != nullptr : m_request.hasActivations;
        if (m_isModel && type.isTensor() && hasData)
            html += " " + link(DetailsPage::Inspect{name}, "<u>" + muted("inspect") + "</u>");
        return html;
    }

    QString inputValue(const Input& input) {
        return input.literal ? span(input.name + " = " + formatArgument(*input.literal))
                             : value(input.name, true);
    }

    QString argument(const Argument& argument) {
        if (const auto* reference = argument.as<ValueRef>())
            return value(reference->name, true);
        std::vector<std::string> names;
        argument.forEachValue([&](const std::string& name) { names.push_back(name); });
        return span(formatArgument(argument), colors().warning) +
               firstOf(names, kMaxLines, [&](const std::string& name) {
                   return "<br>" + span("  ") + value(name, true);
               }).join(" ");
    }

    QStringList outputValues() {
        return firstOf(m_graph.outputs, kMaxLines, [&](const Output& output) {
            return argument(output.value) + (output.isForUser() ? "" : " " + muted(nameOf(output.kind)));
        });
    }

    /// A line for each operand, and one for all the options.
    QStringList arguments(const Node& node) {
        std::vector<const NamedArgument*> operands;
        std::vector<const NamedArgument*> options;
        for (const NamedArgument& each : node.arguments) {
            bool hasValues = false;
            each.value.forEachValue([&](const std::string&) { hasValues = true; });
            (hasValues ? operands : options).push_back(&each);
        }
        const auto describe = [&](const NamedArgument* each) {
            return muted(each->name.empty() ? "" : each->name + "\u00a0=\u00a0") + argument(each->value);
        };
        QStringList lines = firstOf(operands, kMaxLines, describe);
        if (!options.empty())
            lines += firstOf(options, 4 * kMaxLines, describe).join(muted(",  "));
        return lines;
    }

    QStringList readersOf(const std::vector<std::string>& values) {
        std::set<size_t> users;
        bool isOutput = false;
        for (const std::string& name : values) {
            users.insert(m_index.usersOf(name).begin(), m_index.usersOf(name).end());
            isOutput = isOutput || m_index.isOutput(name);
        }
        std::erase_if(users, [&](size_t user) { return wasRemoved(m_graph.nodes[user]); });
        QStringList lines = firstOf(users, kMaxLines, [&](size_t user) {
            const Node& reader = m_graph.nodes[user];
            return linkTo(reader, reader.name) + " " + span(shortOperatorName(reader.op), colors().op);
        });
        if (isOutput)
            lines += link(DetailsPage::Select{{kReturnOrigin}}, span("the outputs", colors().accent));
        return lines.isEmpty() ? QStringList{muted("nothing")} : lines;
    }

    QStringList source(const Node& node) {
        if (!m_isModel)
            return {};
        const std::optional<SourceFrame> own = userSourceLine(node);
        const std::vector<SourceFrame> frames = sourceStack(node);
        return firstOf(std::views::iota(size_t{0}, frames.size()) | std::views::reverse, kMaxLines,
                       [&](size_t at) {
                           const SourceFrame& frame = frames[at];
                           const bool isOwn = own && frame.file == own->file && frame.line == own->line;
                           const std::string place =
                               fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
                           return link(DetailsPage::ShowSource{originsOf(node).front(), at},
                                       span(place, colors().accent)) +
                                  (isOwn ? span("  " + frame.code) : muted("  " + shortened(frame.code)));
                       });
    }

    QStringList operatorCounts(const std::vector<size_t>& nodes) {
        using Count = std::pair<std::string_view, size_t>;
        std::map<std::string_view, size_t> counts;
        for (const size_t node : nodes)
            ++counts[shortOperatorName(m_graph.nodes[node].op)];
        std::vector<Count> commonestFirst(counts.begin(), counts.end());
        std::ranges::stable_sort(commonestFirst, std::greater(), &Count::second);
        const QStringList entries = firstOf(commonestFirst, kMaxOperators, [&](const Count& entry) {
            return muted(fmt::format("{}\u00a0×\u00a0", entry.second)) +
                   link(DetailsPage::FindOperator{std::string(entry.first)}, span(entry.first, colors().op));
        });
        return entries.isEmpty() ? entries : QStringList{entries.join(muted(",  "))};
    }

    const DetailsRequest& m_request;
    const IndexedGraph& m_indexed;
    const Graph& m_graph;
    const GraphIndex& m_index;
    bool m_isModel;
    std::vector<DetailsPage::Link>& m_links;
};

/// Leaves out nodes that the stage has just as the model does.
QString describePicked(const DetailsRequest& request, DetailsPage& page) {
    const Graph& model = request.model->graph();
    const Graph& stage = request.stage->graph();
    Describer describer(request, *request.stage, page);
    QString html;
    for (const std::string& name : request.picked | std::views::take(kMaxNodes)) {
        const std::optional<size_t> position = request.stage->index().findNode(name);
        const std::optional<size_t> twin = request.model->index().findNode(name);
        if (!position || (twin && request.selected.contains(name) &&
                          formatNode(model, model.nodes[*twin]) == formatNode(stage, stage.nodes[*position])))
            continue;
        html += describer.node(*position, (wasRemoved(stage.nodes[*position]) ? "gone after " : "after ") +
                                              request.stageLabel.name);
    }
    return html;
}

} // namespace

DetailsPage makeDetailsPage(const DetailsRequest& request) {
    DetailsPage page;
    Describer model(request, *request.model, page);
    const QString picked = request.stage ? describePicked(request, page) : "";
    const std::vector<size_t> nodes = request.model->nodesFrom(request.selected);
    QString html = nodes.size() > 1 ? model.region(nodes) : "";
    for (const size_t node : nodes | std::views::take(kMaxNodes))
        html += model.node(node, picked.isEmpty() ? "" : "in the model");
    size_t inputs = 0;
    for (const Input* input : request.model->graph().userInputs()) {
        if (request.selected.contains(input->name) && inputs++ < kMaxNodes)
            html += model.input(*input);
    }
    if (request.selected.contains(kReturnOrigin))
        html += model.outputs();
    if (html.isEmpty())
        html = picked.isEmpty() ? model.whole() : muted("Nothing links this to a node of the model.");
    page.html = picked + html;
    return page;
}

} // namespace fxsleuth::viewers
