#include "core/graph/name_pool.h"
#include "core/pt2/json_reading.h"
#include "core/pt2/schema.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

constexpr size_t kMaxRank = 64;

template <typename Enum>
Enum enumOf(Element element, Enum last, std::string_view what) {
    const auto code = static_cast<int64_t>(element);
    if (code < 1 || code > static_cast<int64_t>(last))
        throw Error("it uses the unknown {} number {}", what, code);
    return static_cast<Enum>(code);
}

struct SymbolicNumber {
    Datum example;
    std::string expression;
};

SymbolicNumber decodeSymbolicNumber(Element element) {
    const auto [tag, value] = unionCase(element);
    if (tag != "as_expr")
        return {.example = toDatum(decodeArgument(element))};
    const auto hint = optionalField(value, "hint");
    return {.example = hint ? toDatum(decodeArgument(*hint)) : Datum(),
            .expression = stringOf(field(value, "expr_str"))};
}

/// Returns the size for the example inputs.
int64_t decodeSize(Element element, std::string& expression) {
    SymbolicNumber number = decodeSymbolicNumber(element);
    expression = std::move(number.expression);
    if (!expression.empty() && number.example.index() == 0)
        return kUnknownSize;
    const int64_t size = toArgument(number.example).toInt();
    if (size < 0)
        throw Error("a tensor has the size or stride {}", size);
    return size;
}

Shape decodeSizes(Element list, std::vector<std::string>& expressions) {
    if (itemsOf(list).size() > kMaxRank)
        throw Error("a tensor has more than {} axes", kMaxRank);
    Shape sizes;
    for (const Element item : itemsOf(list))
        sizes.push_back(decodeSize(item, expressions.emplace_back()));
    if (std::ranges::all_of(expressions, &std::string::empty))
        expressions.clear();
    return sizes;
}

ValueType decodeNumberType(ValueType::Kind kind, Element element) {
    SymbolicNumber number = decodeSymbolicNumber(element);
    ValueType type{.kind = kind, .example = std::move(number.example)};
    if (!number.expression.empty())
        type.symbolic = std::make_shared<SymbolicType>(SymbolicType{.value = std::move(number.expression)});
    return type;
}

void decodeTypes(Element graph, std::unordered_map<std::string, ValueType>& types) {
    const auto decodeTable = [&](std::string_view table, const auto& decode) {
        if (const auto values = optionalField(graph, table)) {
            for (const auto [name, value] : fieldsOf(*values))
                types[std::string(name)] = decode(value);
        }
    };
    using enum ValueType::Kind;
    decodeTable("tensor_values", decodeTensorType);
    decodeTable("sym_int_values", [](Element value) { return decodeNumberType(Int, value); });
    decodeTable("sym_float_values", [](Element value) { return decodeNumberType(Float, value); });
    decodeTable("sym_bool_values", [](Element value) { return decodeNumberType(Bool, value); });
    decodeTable("custom_obj_values", [](Element value) {
        return ValueType{.kind = Object, .objectClass = stringOf(field(value, "class_fqn"))};
    });
}

using Decoder = Argument (*)(Element);

Argument decodeReference(Element value) {
    return ValueRef{stringOf(field(value, "name"))};
}
Argument decodeInt(Element value) {
    return static_cast<int64_t>(value);
}
Argument decodeFloat(Element value) {
    return floatOf(value);
}
Argument decodeBool(Element value) {
    return static_cast<bool>(value);
}
Argument decodeString(Element value) {
    return stringOf(value);
}

template <Decoder DecodeItem>
Argument decodeList(Element list) {
    ArgumentList items;
    for (const Element item : itemsOf(list))
        items.push_back(DecodeItem(item));
    return items;
}

Argument decodeDict(Element dict) {
    ArgumentDict items;
    for (const auto [key, value] : fieldsOf(dict))
        items.push_back({.name = std::string(key), .value = decodeArgument(value)});
    return items;
}

Argument decodeSubgraph(Element value) {
    return Subgraph{stringOf(field(value, "name")),
                    std::make_shared<Graph>(decodeGraph(field(value, "graph")))};
}

/// Everything runs on the CPU here and in the converters, wherever it was exported.
Argument decodeDevice(Element /*device*/) {
    return Device{};
}

const std::unordered_map<std::string_view, Decoder> kDecoders{
    {"as_none", [](Element) { return Argument(); }},
    {"as_name", [](Element value) -> Argument { return ValueRef{stringOf(value)}; }},
    {"as_tensor", decodeReference},
    {"as_tensors", decodeList<decodeReference>},
    {"as_nested_tensors", decodeList<decodeList<decodeReference>>},
    {"as_optional_tensor", decodeArgument},
    {"as_optional_tensors", decodeList<decodeArgument>},
    {"as_custom_obj", decodeReference},
    {"as_int", decodeInt},
    {"as_ints", decodeList<decodeInt>},
    {"as_int_lists", decodeList<decodeList<decodeInt>>},
    {"as_float", decodeFloat},
    {"as_floats", decodeList<decodeFloat>},
    {"as_float_lists", decodeList<decodeList<decodeFloat>>},
    {"as_bool", decodeBool},
    {"as_bools", decodeList<decodeBool>},
    {"as_string", decodeString},
    {"as_strings", decodeList<decodeString>},
    {"as_sym_int", decodeArgument},
    {"as_sym_ints", decodeList<decodeArgument>},
    {"as_sym_float", decodeArgument},
    {"as_sym_floats", decodeList<decodeArgument>},
    {"as_sym_bool", decodeArgument},
    {"as_sym_bools", decodeList<decodeArgument>},
    {"as_complex",
     [](Element value) -> Argument {
         return std::complex(floatOf(field(value, "real")), floatOf(field(value, "imag")));
     }},
    {"as_scalar_type", [](Element value) -> Argument { return dtypeOfCode(static_cast<int64_t>(value)); }},
    {"as_memory_format",
     [](Element value) -> Argument { return enumOf(value, MemoryFormat::Preserve, "memory format"); }},
    {"as_layout", [](Element value) -> Argument { return enumOf(value, Layout::Strided, "layout"); }},
    {"as_device", decodeDevice},
    {"as_operator",
     [](Element value) -> Argument { return OperatorRef{operatorOfTarget(std::string_view(value))}; }},
    {"as_graph", decodeSubgraph},
    {"as_string_to_argument", decodeDict},
};

NamedArgument decodeNamedArgument(Element element) {
    NamedArgument argument{.name = stringOf(field(element, "name")),
                           .value = decodeArgument(field(element, "arg")),
                           .unknownFields = fieldsOtherThan(element, {"name", "arg", "kind"})};
    if (const auto kind = optionalField(element, "kind"); kind && static_cast<int64_t>(*kind) != 0)
        argument.passing = enumOf(*kind, NamedArgument::Passing::Keyword, "argument kind");
    return argument;
}

void decodeResults(Element outputs, Node& node) {
    const auto addResult = [&](const Argument& result) {
        node.results.push_back(result.as<ValueRef>() != nullptr ? result.toValueName() : "");
    };
    for (const Element output : itemsOf(outputs)) {
        const Argument result = decodeArgument(output);
        const auto* list = result.as<ArgumentList>();
        node.resultGroups.push_back(list != nullptr ? static_cast<int>(list->size()) : Node::kSingleResult);
        if (list != nullptr)
            std::ranges::for_each(*list, addResult);
        else
            addResult(result);
    }
    if (std::ranges::count(node.resultGroups, Node::kSingleResult) == std::ssize(node.resultGroups))
        node.resultGroups.clear();
}

void decodeMetadata(Element element, Node& node) {
    Metadata metadata;
    for (const auto [key, value] : fieldsOf(element)) {
        if (key != kOriginsKey) {
            metadata.emplace(key, stringOf(value));
            continue;
        }
        for (const std::string_view origin : split(std::string_view(value), ';'))
            node.origins.emplace_back(origin);
    }
    node.metadata = std::make_shared<const Metadata>(std::move(metadata));
}

/// Leaves the name empty where the file has none, as before torch 2.10 for a node with several results.
Node decodeNode(Element element) {
    Node node{.op = operatorOfTarget(std::string_view(field(element, "target"))),
              .unknownFields = fieldsOtherThan(element, {"target", "inputs", "outputs", "metadata",
                                                         "is_hop_single_tensor_return", "name"})};
    for (const Element argument : itemsOf(field(element, "inputs")))
        node.arguments.push_back(decodeNamedArgument(argument));
    decodeResults(field(element, "outputs"), node);
    decodeMetadata(field(element, "metadata"), node);

    const bool hasOneResult = node.results.size() == 1 && node.resultGroups.empty();
    if (const auto isBare = optionalField(element, "is_hop_single_tensor_return"))
        node.returnsBareResult = static_cast<bool>(*isBare);
    else if (hasOneResult && node.op.starts_with("higher_order."))
        node.returnsBareResult = true;
    // Before torch 2.7, a lone result in a tuple was saved as a list, which a newer torch refuses.
    if (node.op.starts_with("higher_order.") && node.resultGroups == std::vector{1} &&
        !node.returnsBareResult.value_or(false)) {
        node.resultGroups.clear();
        node.returnsBareResult = false;
    }

    if (const auto name = optionalField(element, "name"))
        node.name = stringOf(*name);
    else if (hasOneResult && node.returnsBareResult.value_or(true))
        node.name = node.results.front();
    return node;
}

void nameRemainingNodes(Graph& graph) {
    if (std::ranges::none_of(graph.nodes, &std::string::empty, &Node::name))
        return;
    NamePool names(graph);
    for (Node& node : graph.nodes) {
        if (node.name.empty())
            node.name = names.fresh(std::string(shortOperatorName(node.op)));
    }
}

} // namespace

ValueType decodeTensorType(Element meta) {
    SymbolicType symbolic;
    ValueType type{
        .dtype = dtypeOfCode(static_cast<int64_t>(field(meta, "dtype"))),
        .shape = decodeSizes(field(meta, "sizes"), symbolic.sizes),
        .strides = decodeSizes(field(meta, "strides"), symbolic.strides),
        .offset = decodeSize(field(meta, "storage_offset"), symbolic.offset),
        .requiresGrad = static_cast<bool>(field(meta, "requires_grad")),
        .layout = enumOf(field(meta, "layout"), Layout::Strided, "layout"),
        .unknownFields = fieldsOtherThan(
            meta, {"dtype", "sizes", "requires_grad", "device", "strides", "storage_offset", "layout"}),
    };
    if (!type.strides.empty() && type.strides.size() != type.shape.size())
        throw Error("a tensor has {} sizes but {} strides", type.shape.size(), type.strides.size());
    if (!symbolic.sizes.empty() || !symbolic.strides.empty() || !symbolic.offset.empty())
        type.symbolic = std::make_shared<SymbolicType>(std::move(symbolic));
    return type;
}

Argument decodeArgument(Element argument) {
    const auto [tag, value] = unionCase(argument);
    const auto decoder = kDecoders.find(tag);
    return decoder != kDecoders.end() ? decoder->second(value) : UnknownArgument{simdjson::minify(argument)};
}

Graph decodeGraph(Element element) {
    Graph graph;
    decodeTypes(element, graph.types);
    for (const Element input : itemsOf(field(element, "inputs"))) {
        const Argument value = decodeArgument(input);
        if (const auto* reference = value.as<ValueRef>())
            graph.inputs.push_back({.name = reference->name});
        else
            graph.inputs.push_back(
                {.name = fmt::format("arg{}", graph.inputs.size()), .literal = toArgument(toDatum(value))});
    }
    graph.nodes.reserve(itemsOf(field(element, "nodes")).size());
    for (const Element node : itemsOf(field(element, "nodes")))
        graph.nodes.push_back(decodeNode(node));
    for (const Element output : itemsOf(field(element, "outputs")))
        graph.outputs.push_back({.value = decodeArgument(output)});
    if (const auto isBare = optionalField(element, "is_single_tensor_return"))
        graph.returnsBareResult = static_cast<bool>(*isBare);
    graph.unknownFields = fieldsOtherThan(element, {"inputs", "outputs", "nodes", "tensor_values",
                                                    "sym_int_values", "sym_bool_values", "sym_float_values",
                                                    "custom_obj_values", "is_single_tensor_return"});
    nameRemainingNodes(graph);
    return graph;
}

} // namespace fxsleuth::pt2
