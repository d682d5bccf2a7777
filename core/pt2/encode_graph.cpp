#include "core/pt2/encode_graph.h"

#include "core/pt2/encode_values.h"
#include "core/pt2/schema.h"
#include "core/pt2/signature_tags.h"
#include "core/support/error.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

using Kind = ValueType::Kind;

std::string_view symbolicTag(Kind kind) {
    return kind == Kind::Int ? "as_sym_int" : kind == Kind::Float ? "as_sym_float" : "as_sym_bool";
}

class GraphEncoder {
public:
    GraphEncoder(const Graph& graph, TorchRelease release) : m_graph(graph), m_release(release) {}

    Members graph() const {
        Members nodes;
        for (const Node& item : m_graph.nodes)
            nodes.addObject(node(item));
        Members members;
        members
            .add("inputs",
                 arrayOf(m_graph.inputs, [&](const Input& input) { return argument(valueOf(input)); }))
            .add("outputs",
                 arrayOf(m_graph.outputs, [&](const Output& output) { return argument(output.value); }))
            .addArray("nodes", std::move(nodes))
            .add("is_single_tensor_return", encodeBool(m_graph.returnsBareResult));
        addTypes(members);
        members.addAll(m_graph.unknownFields);
        return members;
    }

    std::string signature() const {
        return Members()
            .add("input_specs", arrayOf(m_graph.inputs, [&](const Input& input) { return inputSpec(input); }))
            .add("output_specs",
                 arrayOf(m_graph.outputs, [&](const Output& output) { return outputSpec(output); }))
            .object();
    }

private:
    static Argument valueOf(const Input& input) { return input.literal.value_or(ValueRef{input.name}); }

    /// Before torch 2.7, NaN and the infinities were bare words.
    std::string real(double number) const {
        const std::string json = encodeFloat(number);
        return m_release.isAtLeast(2, 7) ? json : replaceAll(json, "\"", "");
    }

    void addTypes(Members& members) const {
        std::map<Kind, Members> tables;
        const auto addType = [&](const std::string& name) {
            const ValueType& type = m_graph.typeOf(name);
            if (type.isTensor())
                tables[type.kind].add(name, encodeTensorType(type, m_release));
            else if (type.kind == Kind::Object)
                tables[type.kind].add(name, reference(name));
            else
                tables[type.kind].add(
                    name, encodeNumber(type.example, type.symbolic ? type.symbolic->value : "", m_release));
        };
        for (const Input& input : m_graph.inputs)
            valueOf(input).forEachValue(addType);
        for (const Node& item : m_graph.nodes) {
            for (const std::string& result : item.results) {
                if (!result.empty())
                    addType(result);
            }
        }
        members.addObject("tensor_values", std::move(tables[Kind::Tensor]))
            .add("sym_int_values", tables[Kind::Int].object())
            .add("sym_bool_values", tables[Kind::Bool].object())
            .add("custom_obj_values", tables[Kind::Object].object());
        if (m_release.isAtLeast(2, 6))
            members.add("sym_float_values", tables[Kind::Float].object());
    }

    /// A tensor, a token or an object, without the tag that says which.
    std::string reference(const std::string& name) const {
        Members members;
        members.add("name", quoteLiteral(name));
        if (const ValueType& type = m_graph.typeOf(name); type.kind == Kind::Object)
            members.add("class_fqn", quoteLiteral(type.objectClass));
        return members.object();
    }

    std::string value(const std::string& name) const {
        const Kind kind = m_graph.typeOf(name).kind;
        if (kind == Kind::Tensor || kind == Kind::Object)
            return tagged(kind == Kind::Tensor ? "as_tensor" : "as_custom_obj", reference(name));
        return tagged(symbolicTag(kind), tagged("as_name", quoteLiteral(name)));
    }

    /// The schema has a tag for each kind of list, which follows from the items.
    std::string list(const ArgumentList& items) const {
        const auto anyIs = [&]<typename T>(std::type_identity<T>) {
            return std::ranges::any_of(items, [](const Argument& item) { return item.as<T>() != nullptr; });
        };
        const auto each = [&](std::string_view tag, const auto& encode) {
            return tagged(tag, arrayOf(items, encode));
        };
        if (anyIs(std::type_identity<ArgumentList>()))
            return nestedList(items);
        const auto first =
            std::ranges::find_if(items, [](const Argument& item) { return item.as<ValueRef>() != nullptr; });
        const Kind kind = first != items.end() ? m_graph.typeOf(first->toValueName()).kind : Kind::Tensor;
        if (kind != Kind::Tensor) {
            return each(std::string(symbolicTag(kind)) + "s", [&](const Argument& item) {
                return item.as<ValueRef>() != nullptr ? tagged("as_name", quoteLiteral(item.toValueName()))
                                                      : argument(item);
            });
        }
        if (anyIs(std::type_identity<std::monostate>()))
            return each("as_optional_tensors", [&](const Argument& item) { return argument(item); });
        const auto [tag, json] = plainList(items);
        return tagged(tag, json);
    }

    std::pair<std::string_view, std::string> plainList(const ArgumentList& items) const {
        if (items.empty() || items[0].as<ValueRef>() != nullptr)
            return {"as_tensors",
                    arrayOf(items, [&](const Argument& item) { return reference(item.toValueName()); })};
        if (items[0].as<std::string>() != nullptr)
            return {"as_strings",
                    arrayOf(items, [](const Argument& item) { return quoteLiteral(item.toString()); })};
        if (items[0].as<bool>() != nullptr)
            return {"as_bools",
                    arrayOf(items, [](const Argument& item) { return encodeBool(item.toBool()); })};
        if (std::ranges::all_of(items, [](const Argument& item) { return item.as<int64_t>() != nullptr; }))
            return {"as_ints",
                    arrayOf(items, [](const Argument& item) { return std::to_string(item.toInt()); })};
        return {"as_floats", arrayOf(items, [&](const Argument& item) { return real(item.toDouble()); })};
    }

    std::string nestedList(const ArgumentList& lists) const {
        std::string_view tag = "as_int_lists";
        const std::string json = arrayOf(lists, [&](const Argument& inner) {
            auto [innerTag, innerJson] = plainList(inner.toList());
            if (innerTag != "as_ints" && !inner.toList().empty())
                tag = innerTag == "as_floats" ? "as_float_lists" : "as_nested_tensors";
            return innerJson;
        });
        return tagged(tag, json);
    }

    std::string argument(const Argument& item) const {
        const auto code = [](auto value) { return std::to_string(static_cast<int>(value)); };
        return std::visit(
            Overloaded{
                [](std::complex<double> number) {
                    return tagged("as_complex", Members()
                                                    .add("real", encodeFloat(number.real()))
                                                    .add("imag", encodeFloat(number.imag()))
                                                    .object());
                },
                [&](double number) { return tagged("as_float", real(number)); },
                [&](DType dtype) { return tagged("as_scalar_type", code(codeOf(dtype))); },
                [&](MemoryFormat format) { return tagged("as_memory_format", code(format)); },
                [&](Layout layout) { return tagged("as_layout", code(layout)); },
                [](const Device& device) {
                    return tagged("as_device", Members()
                                                   .add("type", quoteLiteral(device.type))
                                                   .add("index", encodeBound(device.index))
                                                   .object());
                },
                [&](const ValueRef& reference) { return value(reference.name); },
                [](const OperatorRef& op) {
                    return tagged("as_operator", quoteLiteral(targetOfOperator(op.op)));
                },
                [&](const Subgraph& subgraph) {
                    return tagged("as_graph",
                                  Members()
                                      .add("name", quoteLiteral(subgraph.name))
                                      .addObject("graph", GraphEncoder(*subgraph.graph, m_release).graph())
                                      .object());
                },
                [&](const ArgumentList& items) { return list(items); },
                [&](const ArgumentDict& dict) {
                    Members members;
                    for (const NamedArgument& entry : dict)
                        members.add(entry.name, argument(entry.value));
                    return tagged("as_string_to_argument", members.object());
                },
                [](const UnknownArgument& unknown) { return unknown.json; },
                [&](const auto&) { return encodeLiteral(toDatum(item)); },
            },
            item.variant());
    }

    std::string namedArgument(const NamedArgument& named) const {
        Members members;
        members.add("name", quoteLiteral(named.name)).add("arg", argument(named.value));
        if (named.passing != NamedArgument::Passing::Unknown && m_release.isAtLeast(2, 7))
            members.add("kind", std::to_string(static_cast<int>(named.passing)));
        return members.addAll(named.unknownFields).object();
    }

    std::string results(const Node& item) const {
        ArgumentList flat;
        for (const std::string& result : item.results)
            flat.push_back(result.empty() ? Argument() : ValueRef{result});
        // Before torch 2.7, only a list could say that a lone result comes in a tuple.
        if (flat.size() == 1 && item.returnsBareResult == false && !m_release.isAtLeast(2, 7))
            return "[" + list(flat) + "]";
        if (item.resultGroups.empty())
            return arrayOf(flat, [&](const Argument& result) { return argument(result); });
        auto next = flat.begin();
        return arrayOf(item.resultGroups, [&](int length) {
            const auto first = next;
            if (std::abs(length) > flat.end() - next)
                throw Error("node {} has fewer results than its operator returns", item.name);
            next += std::abs(length);
            return length == Node::kSingleResult ? argument(*first) : list(ArgumentList(first, next));
        });
    }

    Members node(const Node& item) const {
        Members metadata;
        if (item.metadata) {
            for (const auto& [key, text] : *item.metadata)
                metadata.add(key, quoteLiteral(text));
        }
        if (!item.origins.empty())
            metadata.add(kOriginsKey, quoteLiteral(fmt::to_string(fmt::join(item.origins, ";"))));
        Members members;
        members.add("target", quoteLiteral(targetOfOperator(item.op)))
            .add("inputs",
                 arrayOf(item.arguments, [&](const NamedArgument& named) { return namedArgument(named); }))
            .add("outputs", results(item))
            .addObject("metadata", std::move(metadata));
        if (m_release.isAtLeast(2, 9))
            members.add("name", quoteLiteral(item.name));
        if (item.returnsBareResult && m_release.isAtLeast(2, 7))
            members.add("is_hop_single_tensor_return", encodeBool(*item.returnsBareResult));
        members.addAll(item.unknownFields);
        return members;
    }

    /// Only a user's input or output says what kind of value it is.
    template <typename Tags>
    Members specMembers(const Tags& tag, bool isUsers, const Argument& item,
                        const std::string& target) const {
        Members members;
        members.add("arg", isUsers ? argument(item) : reference(item.toValueName()));
        if (!tag.targetField.empty())
            members.add(tag.targetField, quoteLiteral(target));
        return members;
    }

    std::string inputSpec(const Input& input) const {
        if (input.literal) {
            return tagged(kLiteralInputTag, Members()
                                                .add("name", quoteLiteral(input.name))
                                                .add("value", argument(*input.literal))
                                                .object());
        }
        const auto& tag = *std::ranges::find(kInputTags, input.kind, &SpecTag<InputKind>::kind);
        Members members = specMembers(tag, input.kind == InputKind::User, valueOf(input), input.target);
        if (input.kind == InputKind::Buffer)
            members.add("persistent", encodeBool(input.isPersistent));
        return tagged(tag.tag, members.object());
    }

    std::string outputSpec(const Output& output) const {
        const auto& tag = *std::ranges::find(kOutputTags, output.kind, &SpecTag<OutputKind>::kind);
        return tagged(
            tag.tag, specMembers(tag, output.kind == OutputKind::User, output.value, output.target).object());
    }

    const Graph& m_graph;
    TorchRelease m_release;
};

} // namespace

Members encodeGraph(const Graph& graph, TorchRelease release) {
    return GraphEncoder(graph, release).graph();
}

std::string encodeSignature(const Graph& graph, TorchRelease release) {
    return GraphEncoder(graph, release).signature();
}

} // namespace fxsleuth::pt2
