#include "core/pt2/encode.h"
#include "core/pt2/encode_graph.h"
#include "core/pt2/encode_values.h"
#include "core/pt2/schema.h"
#include "core/support/text.h"

#include <fmt/format.h>

namespace fxsleuth::pt2 {
namespace {

std::string encodeCallGraph(const CallingConvention& convention, TorchRelease release) {
    Members signature;
    signature.add("inputs", "[]")
        .add("outputs", "[]")
        .add("in_spec", quoteLiteral(convention.inputSpec))
        .add("out_spec", quoteLiteral(convention.outputSpec));
    if (!convention.argumentNames.empty() && release.isAtLeast(2, 6))
        signature.add("forward_arg_names", arrayOf(convention.argumentNames, quoteLiteral));
    return "[" + Members().add("fqn", R"("")").add("signature", signature.object()).object() + "]";
}

} // namespace

std::string encodeProgram(const Program& program, const CallingConvention& convention, TorchRelease release) {
    Members module;
    module.addObject("graph", encodeGraph(program.graph, release))
        .add("signature", encodeSignature(program.graph, release))
        .add("module_call_graph", encodeCallGraph(convention, release))
        .addAll(program.unknownModuleFields);
    Members opsets;
    for (const auto& [name, version] : program.opsetVersions)
        opsets.add(name, std::to_string(version));
    Members ranges;
    for (const auto& [symbol, range] : program.ranges)
        ranges.add(
            symbol,
            Members().add("min_val", encodeBound(range.min)).add("max_val", encodeBound(range.max)).object());
    // torch refuses any major version but its own.
    const int64_t major = release.isAtLeast(2, 6) ? kSchemaMajor : kOldestSchemaMajor;
    const int64_t minor = program.schemaMajor == major ? program.schemaMinor : 0;
    return Members()
        .addObject("graph_module", std::move(module))
        .add("opset_version", opsets.object())
        .add("range_constraints", ranges.object())
        .add("schema_version", fmt::format(R"({{"major":{},"minor":{}}})", major, minor))
        .add("verifiers", arrayOf(program.verifiers, quoteLiteral))
        .add("torch_version", quoteLiteral(program.torchVersion))
        .addAll(program.unknownFields)
        .object();
}

} // namespace fxsleuth::pt2
