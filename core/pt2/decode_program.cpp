#include "core/pt2/decode.h"
#include "core/pt2/json_reading.h"
#include "core/pt2/schema.h"
#include "core/pt2/signature_tags.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

template <typename Decode>
auto decodeJson(std::string_view json, Decode decode) {
    try {
        simdjson::dom::parser parser;
        return decode(parseJson(parser, json));
    } catch (const simdjson::simdjson_error& error) {
        throw Error("its JSON does not follow the export schema ({})", error.what());
    }
}

/// Sets the kind and the target of an input or an output.
template <typename Entry, typename Tags>
void applySpec(Entry& entry, const Tags& tags, std::string_view tag, Element spec) {
    const auto found = std::ranges::find(tags, tag, &Tags::value_type::tag);
    if (found == tags.end())
        throw Error("its signature has the unknown kind {}", printable(tag));
    entry.kind = found->kind;
    if (!found->targetField.empty())
        entry.target = stringOf(field(spec, found->targetField));
}

void applySignature(Element signature, Graph& graph) {
    const auto inputSpecs = itemsOf(field(signature, "input_specs"));
    const auto outputSpecs = itemsOf(field(signature, "output_specs"));
    if (inputSpecs.size() != graph.inputs.size() || outputSpecs.size() != graph.outputs.size())
        throw Error("its signature does not match its graph's inputs and outputs");
    auto input = graph.inputs.begin();
    for (const Element element : inputSpecs) {
        const auto [tag, spec] = unionCase(element);
        if (tag == kLiteralInputTag && input->literal) {
            input->name = stringOf(field(spec, "name"));
        } else {
            applySpec(*input, kInputTags, tag, spec);
            if (const auto isPersistent = optionalField(spec, "persistent"))
                input->isPersistent = static_cast<bool>(*isPersistent);
        }
        if (input->kind != InputKind::User &&
            (input->literal || (input->isWeight() && !graph.typeOf(input->name).isTensor())))
            throw Error("its {} {} is not a tensor", nameOf(input->kind), printable(input->target));
        ++input;
    }
    auto output = graph.outputs.begin();
    for (const Element element : outputSpecs) {
        const auto [tag, spec] = unionCase(element);
        applySpec(*output, kOutputTags, tag, spec);
        if (output->kind != OutputKind::User && output->value.as<ValueRef>() == nullptr)
            throw Error("its {} is not a value of the graph", nameOf(output->kind));
        ++output;
    }
}

std::optional<CallingConvention> decodeConvention(Element callGraph) {
    for (const Element entry : itemsOf(callGraph)) {
        const auto signature = optionalField(entry, "signature");
        if (!signature || !stringOf(field(entry, "fqn")).empty())
            continue;
        CallingConvention convention{stringOf(field(*signature, "in_spec")),
                                     stringOf(field(*signature, "out_spec"))};
        if (const auto names = optionalField(*signature, "forward_arg_names")) {
            for (const Element name : itemsOf(*names))
                convention.argumentNames.push_back(stringOf(name));
        }
        return convention;
    }
    return std::nullopt;
}

void decodeVersions(Element root, Program& program) {
    const Element schema = field(root, "schema_version");
    program.schemaMajor = static_cast<int64_t>(field(schema, "major"));
    program.schemaMinor = static_cast<int64_t>(field(schema, "minor"));
    if (const auto version = optionalField(root, "torch_version"))
        program.torchVersion = stringOf(*version);
    const std::string versions =
        fmt::format("torch {} saved it with export schema {}.{}", printable(program.torchVersion),
                    program.schemaMajor, program.schemaMinor);
    if (program.schemaMajor < kOldestSchemaMajor || program.schemaMajor > kSchemaMajor)
        throw Error("{}, and fxsleuth reads schemas {} and {} (torch 2.5 on)", versions, kOldestSchemaMajor,
                    kSchemaMajor);
    if (program.schemaMajor == kSchemaMajor && program.schemaMinor > kSchemaMinor) {
        program.warnings.push_back(
            fmt::format("{}, and fxsleuth knows {}.{}; newer fields are kept but not understood", versions,
                        kSchemaMajor, kSchemaMinor));
    }
    for (const auto [name, version] : fieldsOf(field(root, "opset_version")))
        program.opsetVersions[std::string(name)] = static_cast<int64_t>(version);
    if (const auto verifiers = optionalField(root, "verifiers")) {
        program.verifiers.clear();
        for (const Element verifier : itemsOf(*verifiers))
            program.verifiers.push_back(stringOf(verifier));
    }
}

std::optional<int64_t> decodeBound(Element range, std::string_view name) {
    const auto bound = optionalField(range, name);
    return bound ? std::optional(static_cast<int64_t>(*bound)) : std::nullopt;
}

Program decodeRoot(Element root) {
    Program program;
    decodeVersions(root, program);
    const Element module = field(root, "graph_module");
    program.graph = decodeGraph(field(module, "graph"));
    applySignature(field(module, "signature"), program.graph);
    validate(program.graph);
    program.convention = decodeConvention(field(module, "module_call_graph"));
    for (const auto [symbol, range] : fieldsOf(field(root, "range_constraints")))
        program.ranges[std::string(symbol)] = {decodeBound(range, "min_val"), decodeBound(range, "max_val")};
    // Guards are Python code that torch runs on loading, so they are never passed on.
    program.unknownFields =
        fieldsOtherThan(root, {"graph_module", "opset_version", "range_constraints", "schema_version",
                               "verifiers", "torch_version", "guards_code", "dialect"});
    program.unknownModuleFields =
        fieldsOtherThan(module, {"graph", "signature", "module_call_graph", "treespec_namedtuple_fields"});
    std::erase(program.unknownModuleFields, UnknownFields::value_type("metadata", "{}"));
    return program;
}

} // namespace

Program decodeProgram(std::string_view json) {
    return decodeJson(json, decodeRoot);
}

std::unordered_map<std::string, PayloadEntry> decodePayloadIndex(std::string_view json) {
    return decodeJson(json, [](Element root) {
        std::unordered_map<std::string, PayloadEntry> entries;
        for (const auto [target, element] : fieldsOf(field(root, "config"))) {
            PayloadEntry& entry = entries[std::string(target)];
            entry.fileName = stringOf(field(element, "path_name"));
            if (!static_cast<bool>(field(element, "use_pickle")))
                entry.type = decodeTensorType(field(element, "tensor_meta"));
        }
        return entries;
    });
}

} // namespace fxsleuth::pt2
