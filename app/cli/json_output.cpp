#include "app/cli/json_output.h"

#include "app/cli/overview.h"
#include "core/graph/expression.h"
#include "core/pt2/pt2.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace fxsleuth::cli {
namespace {

/// Fields may be added under the same version; none may change its meaning or go.
constexpr int kFormatVersion = 1;

using Document = nlohmann::ordered_json;

std::string textOf(const Document& fields) {
    Document document{{"version", kFormatVersion}};
    document.update(fields);
    return document.dump(2, ' ', false, Document::error_handler_t::replace) + '\n';
}

template <typename Items, typename Describe>
Document arrayOf(const Items& items, Describe describe) {
    Document array = Document::array();
    for (const auto& item : items)
        array.push_back(describe(item));
    return array;
}

Document describeSlot(const Overview::Slot& slot) {
    Document description{{"name", slot.name}, {"kind", slot.kind}};
    if (!slot.target.empty())
        description["target"] = slot.target;
    if (slot.kind == nameOf(InputKind::Buffer))
        description["persistent"] = slot.isPersistent;
    if (slot.type == nullptr) {
        description["literal"] = slot.literal;
        return description;
    }
    description["type"] = formatType(*slot.type);
    if (slot.type->isTensor()) {
        description["dtype"] = nameOf(slot.type->dtype);
        description["shape"] = slot.type->shape;
    }
    return description;
}

Document countOperators(const Overview& overview) {
    Document operators = Document::object();
    for (const auto& [op, count] : overview.operators)
        operators[op] = count;
    return operators;
}

Document describeNodes(const Graph& graph);

Document describeArgument(const Argument& argument) {
    if (const auto* value = argument.as<ValueRef>())
        return {{"value", value->name}};
    if (const auto* subgraph = argument.as<Subgraph>())
        return {{"subgraph", subgraph->name}, {"nodes", describeNodes(*subgraph->graph)}};
    if (const auto* list = argument.as<ArgumentList>())
        return arrayOf(*list, describeArgument);
    if (const auto* entries = argument.as<ArgumentDict>()) {
        Document object = Document::object();
        for (const NamedArgument& entry : *entries)
            object[entry.name] = describeArgument(entry.value);
        return object;
    }
    if (const auto* flag = argument.as<bool>())
        return *flag;
    if (const auto* integer = argument.as<int64_t>())
        return *integer;
    if (const auto* real = argument.as<double>(); real != nullptr && std::isfinite(*real))
        return *real;
    if (const auto* text = argument.as<std::string>())
        return *text;
    return argument.isNone() ? Document() : Document(formatArgument(argument));
}

Document describeNodes(const Graph& graph) {
    return arrayOf(graph.nodes, [&](const Node& node) {
        Document operands = Document::array();
        Document options = Document::object();
        for (const NamedArgument& argument : node.arguments)
            (argument.name.empty() ? operands.emplace_back() : options[argument.name]) =
                describeArgument(argument.value);
        const auto describeResult = [&](const std::string& name) {
            return name.empty() ? Document()
                                : Document{{"name", name}, {"type", formatType(graph.typeOf(name))}};
        };
        return Document{{"name", node.name},
                        {"op", node.op},
                        {"operands", operands},
                        {"options", options},
                        {"results", arrayOf(node.results, describeResult)},
                        {"metadata", node.metadata ? *node.metadata : Metadata()}};
    });
}

Document describeMethod(const Program& method) {
    const Overview overview = overviewOf(method.graph);
    return {{"method", method.method},
            {"inputs", arrayOf(overview.inputs, describeSlot)},
            {"outputs", arrayOf(overview.outputs, describeSlot)},
            {"weights", arrayOf(overview.weights, describeSlot)},
            {"weight_count", overview.weights.size()},
            {"weight_bytes", overview.weightBytes},
            {"node_count", method.graph.nodes.size()},
            {"operators", countOperators(overview)},
            {"nodes", describeNodes(method.graph)},
            {"graph", toText(printGraph(method.graph))}};
}

Document describeFailure(const Failure& failure) {
    return {{"kind", nameOf(failure.kind)}, {"stage", failure.stage}, {"type", failure.type},
            {"message", failure.message},   {"nodes", failure.nodes}, {"op", failure.op},
            {"method", failure.method},     {"log", failure.log}};
}

Document describeVerdict(const Verdict& verdict) {
    return {{"converter", verdict.converter},
            {"passed", !verdict.failure},
            {"failure", verdict.failure ? describeFailure(*verdict.failure) : Document()},
            {"warnings", verdict.conversion.warnings}};
}

Document describeCheck(const Verdict& verdict) {
    Document document = describeVerdict(verdict);
    Document& outputs = document["outputs"] = Document::array();
    for (const Comparison& output : verdict.outputs) {
        outputs.push_back({{"name", fmt::format("output_{}", outputs.size())},
                           {"difference", nameOf(output.difference)},
                           {"excuse", nameOf(output.excuse)},
                           {"largest_error", output.largestError},
                           {"largest_expected", output.largestExpected},
                           {"wrong_elements", output.wrongElements},
                           {"elements", output.elements}});
    }
    document["excuses"] = verdict.excuses;
    document["other_inputs"] = arrayOf(verdict.otherInputs, [](const Verdict::InputSet& set) {
        return Document{{"name", set.name},
                        {"skipped", set.whySkipped.empty() ? Document() : Document(set.whySkipped)}};
    });
    document["failing_inputs"] =
        verdict.withFailingInputs ? Document(verdict.otherInputs.back().name) : Document();
    document["ladder"] = arrayOf(verdict.ladder, [](const Verdict::Step& step) {
        return Document{{"name", step.name},
                        {"failure", step.failure ? describeFailure(*step.failure) : Document()}};
    });
    const Verdict::Step* broken = verdict.firstBrokenRung();
    document["rung"] = broken != nullptr ? Document(broken->name) : Document();
    return document;
}

} // namespace

std::string inspectJson(const Program& program) {
    const Overview overview = overviewOf(program.graph);
    const auto describeRange = [](const auto& entry) {
        const auto bound = [](std::optional<int64_t> value) { return value ? Document(*value) : Document(); };
        return Document{{"name", formatExpression(entry.first)},
                        {"min", bound(entry.second.min)},
                        {"max", bound(entry.second.max)}};
    };
    return textOf({{"method", program.method},
                   {"torch_version", program.torchVersion},
                   {"inputs", arrayOf(overview.inputs, describeSlot)},
                   {"outputs", arrayOf(overview.outputs, describeSlot)},
                   {"weights", arrayOf(overview.weights, describeSlot)},
                   {"call", formatCall(program)},
                   {"symbols", arrayOf(program.ranges, describeRange)},
                   {"has_example_inputs", program.exampleInputs.has_value()},
                   {"weight_count", overview.weights.size()},
                   {"weight_bytes", overview.weightBytes},
                   {"node_count", program.graph.nodes.size()},
                   {"operators", countOperators(overview)},
                   {"graph", toText(printGraph(program.graph))},
                   {"warnings", program.warnings}});
}

std::string inspectJson(const ArtifactContents& contents) {
    Document sections = Document::object();
    for (const auto& [heading, lines] : contents.sections)
        sections[heading] = lines;
    return textOf({{"format", nameOf(contents.format)},
                   {"methods", arrayOf(contents.methods, describeMethod)},
                   {"sections", sections},
                   {"warnings", contents.warnings}});
}

std::string runJson(const fs::path& file, const std::vector<NamedTensor>& outputs) {
    const auto describe = [](const NamedTensor& output) {
        return Document{{"name", output.name},
                        {"dtype", nameOf(output.tensor.dtype())},
                        {"shape", output.tensor.shape()}};
    };
    return textOf({{"file", file.string()}, {"outputs", arrayOf(outputs, describe)}});
}

std::string convertJson(const Verdict& verdict, const fs::path& artifact,
                        const std::vector<fs::path>& stageFiles) {
    Document document = describeVerdict(verdict);
    document["file"] = verdict.failure ? Document() : Document(artifact.string());
    Document& stages = document["stages"] = Document::array();
    for (const Stage& stage : verdict.conversion.stages) {
        stages.push_back({{"name", stage.name},
                          {"changed", stage.changedSomething},
                          {"seconds", stage.duration.count()},
                          {"note", stage.note},
                          {"file", stageFiles.at(stages.size()).string()}});
    }
    return textOf(document);
}

std::string checkJson(const Verdict& verdict, const std::optional<minifier::Diagnosis>& diagnosis,
                      const std::vector<std::string>& otherConverters) {
    Document document = describeCheck(verdict);
    if (diagnosis)
        document["numerics"] = minifier::toJson(*diagnosis);
    document["other_converters"] = otherConverters;
    return textOf(document);
}

std::string selectionJson(const minifier::SelectionVerdict& verdict) {
    const minifier::Progress& trial = verdict.trial;
    return textOf({{"nodes", trial.candidate},
                   {"passed", trial.outcome != minifier::Outcome::SameFailure},
                   {"failure", trial.failure ? describeFailure(*trial.failure) : Document()},
                   {"log", trial.log},
                   {"seconds", trial.duration.count()}});
}

std::string checkTableJson(const std::vector<TableRow>& rows) {
    const auto describe = [](const TableRow& row) {
        if (row.error.empty())
            return describeCheck(row.verdict);
        return Document{{"converter", row.verdict.converter}, {"passed", false}, {"error", row.error}};
    };
    return textOf({{"results", arrayOf(rows, describe)}});
}

std::string convertersJson(const std::vector<environments::State>& states) {
    const auto describe = [](const environments::State& state) {
        return Document{{"name", state.name},
                        {"ready", state.remedy.empty()},
                        {"python", state.python.empty() ? Document() : Document(state.python.string())},
                        {"versions", state.survey.versions},
                        {"missing", state.survey.missing},
                        {"remedy", state.remedy.empty() ? Document() : Document(state.remedy)}};
    };
    return textOf({{"converters", arrayOf(states, describe)}});
}

std::string operatorsJson(const std::map<std::string, std::vector<std::string>>& families) {
    return textOf({{"operators", families}});
}

} // namespace fxsleuth::cli
