#include "core/graph/print.h"

#include "core/graph/expression.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace fxsleuth {
namespace {

// Shapes, permutations and paddings are constants in an artifact, and reading it needs their values.
constexpr int64_t kMaxInlineElements = 8;

std::string formatFloat(double value) {
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string formatNamed(const NamedArgument& argument) {
    const bool isPositional = argument.name.empty() || (argument.value.as<ValueRef>() != nullptr &&
                                                        argument.passing != NamedArgument::Passing::Keyword);
    return (isPositional ? "" : printable(argument.name) + "=") + formatArgument(argument.value);
}

template <typename Range, typename Format>
std::string joined(const Range& items, Format format) {
    std::string text;
    std::string_view separator;
    for (const auto& item : items) {
        text.append(separator).append(format(item));
        separator = ", ";
    }
    return text;
}

std::string formatDefinition(const Graph& graph, const std::string& value) {
    if (value.empty())
        return "_";
    return fmt::format("%{}: {}", printable(value), formatType(graph.typeOf(value)));
}

std::string formatInput(const Graph& graph, const Input& input) {
    if (input.literal)
        return fmt::format("%{} = {} fixed to {}", printable(input.name), nameOf(input.kind),
                           formatArgument(*input.literal));
    std::string text = fmt::format("{} = {}{}", formatDefinition(graph, input.name),
                                   input.isPersistent ? "" : "non-persistent ", nameOf(input.kind));
    if (!input.target.empty() && input.target != input.name)
        text += " " + quoteLiteral(input.target);
    const Tensor* data = graph.findWeight(input.name);
    if (data != nullptr && input.kind == InputKind::Constant && data->count() <= kMaxInlineElements) {
        text += isDiscrete(data->dtype()) ? fmt::format(" [{}]", fmt::join(data->toInts(), ", "))
                                          : fmt::format(" [{:g}]", fmt::join(data->toDoubles(), ", "));
    }
    return text;
}

std::string formatOutput(const Output& output) {
    std::string value = formatArgument(output.value);
    if (output.kind == OutputKind::User)
        return value;
    const std::string target = output.target.empty() ? "" : " " + quoteLiteral(output.target);
    return fmt::format("{} ({}{})", value, nameOf(output.kind), target);
}

/// Appends the graph's lines; those of a subgraph belong to `owner`, the top-level node around them.
void appendGraph(std::vector<Line>& lines, const Graph& graph, const std::string& indent, const Node* owner) {
    const auto append = [&](const std::string& text, const Node* node) {
        lines.push_back(node != nullptr ? Line{indent + text, node->name, node->origins}
                                        : Line{indent + text});
    };
    const bool hasOwnOrigins =
        std::ranges::any_of(graph.nodes, [](const Node& node) { return !node.origins.empty(); });
    for (const Input& input : graph.inputs)
        append(formatInput(graph, input), hasOwnOrigins ? nullptr : owner);
    for (const Node& node : graph.nodes) {
        const Node* topLevel = owner != nullptr ? owner : &node;
        append(formatNode(graph, node), topLevel);
        // Inside a delegate, each operator knows better where it came from.
        if (hasOwnOrigins)
            lines.back().origins = node.origins;
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>()) {
                append(fmt::format("  @{}:", printable(subgraph->name)), topLevel);
                appendGraph(lines, *subgraph->graph, indent + "    ", topLevel);
            }
        }
    }
    append("return " + joined(graph.outputs, formatOutput), hasOwnOrigins ? nullptr : owner);
}

} // namespace

std::string formatType(const ValueType& type) {
    const auto formatNumber = [&](std::string_view kind) {
        return fmt::format("{}({})", kind,
                           type.symbolic ? formatExpression(type.symbolic->value)
                                         : formatArgument(toArgument(type.example)));
    };
    switch (type.kind) {
    case ValueType::Kind::Int: return formatNumber("int");
    case ValueType::Kind::Float: return formatNumber("float");
    case ValueType::Kind::Bool: return formatNumber("bool");
    case ValueType::Kind::Object: return type.objectClass.empty() ? "token" : printable(type.objectClass);
    case ValueType::Kind::Tensor: break;
    }
    std::vector<std::string> sizes;
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
        if (type.symbolic && axis < type.symbolic->sizes.size() && !type.symbolic->sizes[axis].empty())
            sizes.push_back(formatExpression(type.symbolic->sizes[axis]));
        else
            sizes.push_back(type.shape[axis] == kUnknownSize ? "?" : std::to_string(type.shape[axis]));
    }
    return fmt::format("{}[{}]", infoOf(type.dtype).shortName, fmt::join(sizes, ", "));
}

std::string formatArgument(const Argument& argument) {
    static constexpr std::array kMemoryFormats{"contiguous_format", "channels_last", "channels_last_3d",
                                               "preserve_format"};
    static constexpr std::array kLayouts{"sparse_coo", "sparse_csr", "sparse_csc", "sparse_bsr",
                                         "sparse_bsc", "_mkldnn",    "strided"};
    using Text = std::string;
    return std::visit(
        Overloaded{
            [](std::monostate) -> Text { return "None"; },
            [](bool flag) -> Text { return flag ? "True" : "False"; },
            [](int64_t integer) { return std::to_string(integer); },
            [](double real) { return formatFloat(real); },
            [](std::complex<double> number) {
                return fmt::format("({}{:+}j)", number.real(), number.imag());
            },
            [](const std::string& text) { return quoteLiteral(text); },
            [](DType dtype) { return fmt::format("torch.{}", nameOf(dtype)); },
            [](MemoryFormat format) {
                return "torch." + Text(kMemoryFormats.at(static_cast<int>(format) - 1));
            },
            [](Layout layout) { return "torch." + Text(kLayouts.at(static_cast<int>(layout) - 1)); },
            [](const Device& device) {
                return quoteLiteral(device.index ? fmt::format("{}:{}", device.type, *device.index)
                                                 : device.type);
            },
            [](const ValueRef& value) { return "%" + printable(value.name); },
            [](const OperatorRef& op) { return printable(op.op); },
            [](const Subgraph& subgraph) { return "@" + printable(subgraph.name); },
            [](const ArgumentList& list) { return "[" + joined(list, formatArgument) + "]"; },
            [](const ArgumentDict& dict) {
                const auto formatItem = [](const NamedArgument& item) {
                    return quoteLiteral(item.name) + ": " + formatArgument(item.value);
                };
                return "{" + joined(dict, formatItem) + "}";
            },
            [](const UnknownArgument& unknown) { return printable(unknown.json); },
        },
        argument.variant());
}

std::string formatNode(const Graph& graph, const Node& node) {
    const std::string results =
        joined(node.results, [&](const std::string& result) { return formatDefinition(graph, result); });
    return fmt::format("{}{}{}({})", results, results.empty() ? "" : " = ", printable(node.op),
                       joined(node.arguments, formatNamed));
}

std::vector<Line> printGraph(const Graph& graph) {
    std::vector<Line> lines;
    appendGraph(lines, graph, "", nullptr);
    return lines;
}

std::string toText(const std::vector<Line>& lines) {
    std::string text;
    for (const Line& line : lines) {
        text += line.text;
        if (!line.origins.empty())
            text += "  # from " + joined(line.origins, printable);
        text += '\n';
    }
    return text;
}

} // namespace fxsleuth
