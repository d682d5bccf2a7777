#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/json_output.h"
#include "app/cli/overview.h"
#include "core/artifact/artifact.h"
#include "core/graph/symbol_values.h"
#include "core/pt2/pt2.h"
#include "core/support/text.h"

namespace fxsleuth::cli {
namespace {

void printHeading(std::string_view heading) {
    printLine("");
    printLine(heading);
}

void printSlots(std::string_view heading, const std::vector<Overview::Slot>& slots) {
    printHeading(heading);
    for (const Overview::Slot& slot : slots) {
        std::string line = slot.name.empty() ? "  " : fmt::format("  {}: ", slot.name);
        line += slot.type != nullptr ? formatType(*slot.type) : slot.literal;
        if (slot.kind != nameOf(InputKind::User) && slot.kind != nameOf(OutputKind::User))
            line += fmt::format("  ({}{}{})", slot.kind, slot.target.empty() ? "" : " of ", slot.target);
        printLine(line);
    }
}

void printOperatorsAndGraph(const Overview& overview, const Graph& graph) {
    printHeading("Operators");
    for (const auto& [op, count] : overview.operators)
        printLine(fmt::format("{:>7}  {}", count, op));
    printHeading("Graph");
    printIndented(toText(printGraph(graph)));
}

std::string describeSize(const Overview& overview, const Graph& graph) {
    return fmt::format("{}, {} ({})", countOf(graph.nodes.size(), "node"),
                       countOf(overview.weights.size(), "weight"), formatSize(overview.weightBytes));
}

void printProgram(const fs::path& file, const Program& program) {
    const Overview overview = overviewOf(program.graph);
    const std::string savedBy =
        program.torchVersion.empty() ? "" : ", saved by torch " + program.torchVersion;
    printLine(fmt::format("{}: {}{}", file.string(), describeSize(overview, program.graph), savedBy));
    if (const std::string call = formatCall(program); !call.empty()) {
        printHeading("Call");
        printLine("  " + call);
    }
    printSlots(program.exampleInputs ? "Inputs" : "Inputs (no examples saved)", overview.inputs);
    printSlots("Outputs", overview.outputs);
    if (!program.ranges.empty())
        printHeading("Symbols");
    for (const auto& [symbol, range] : program.ranges)
        printLine("  " + formatRange(symbol, range));
    printOperatorsAndGraph(overview, program.graph);
}

void printArtifact(const fs::path& file, const ArtifactContents& contents, size_t methodCount) {
    printLine(
        fmt::format("{}: {}, {}", file.string(), nameOf(contents.format), countOf(methodCount, "method")));
    for (const Program& method : contents.methods) {
        const Overview overview = overviewOf(method.graph);
        printHeading(fmt::format("Method {}: {}", method.method, describeSize(overview, method.graph)));
        printSlots("Inputs", overview.inputs);
        printSlots("Outputs", overview.outputs);
        printOperatorsAndGraph(overview, method.graph);
    }
    for (const auto& [heading, lines] : contents.sections) {
        printHeading(heading);
        for (const std::string& line : lines)
            printLine("  " + line);
    }
}

void inspectArtifact(const Options& options) {
    ArtifactContents contents = readArtifact(options.file);
    const size_t methodCount = contents.methods.size();
    if (!options.open.method.empty())
        contents.methods = {contents.methods[contents.indexOf(options.open.method)]};
    printWarnings(contents.warnings);
    if (options.json)
        printVerbatim(inspectJson(contents));
    else
        printArtifact(options.file, contents, methodCount);
}

} // namespace

int inspectCommand(const Options& options) {
    if (artifactFormatOf(mapFile(options.file))) {
        inspectArtifact(options);
        return kExitDone;
    }
    const Model model = openModel(options);
    if (options.json)
        printVerbatim(inspectJson(model.program()));
    else
        printProgram(options.file, model.program());
    return kExitDone;
}

} // namespace fxsleuth::cli
