#include "minifier/repro/forward_source.h"

#include "core/graph/print.h"
#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using Sources = std::vector<std::string>;
using OrderedJson = nlohmann::ordered_json;

constexpr size_t kIndent = 4;

const std::map<std::string_view, std::string_view> kInfixOperators{
    {"_operator.add", "+"},     {"_operator.sub", "-"}, {"_operator.mul", "*"}, {"_operator.floordiv", "//"},
    {"_operator.truediv", "/"}, {"_operator.mod", "%"}, {"_operator.eq", "=="}, {"_operator.ne", "!="},
    {"_operator.lt", "<"},      {"_operator.le", "<="}, {"_operator.gt", ">"},  {"_operator.ge", ">="},
    {"_operator.and_", "&"},    {"_operator.or_", "|"}};

/// The functions on sizes. A model may name any function, and the script must call no other.
const std::set<std::string_view> kSizeFunctions{
    "_operator.pow", "_operator.neg",   "_operator.pos",  "_operator.abs",    "_operator.xor",
    "math.trunc",    "math.floor",      "math.ceil",      "_operator.lshift", "_operator.rshift",
    "torch.sym_int", "torch.sym_float", "torch.sym_not",  "torch.sym_ite",    "torch.sym_max",
    "torch.sym_min", "torch.sym_sum",   "torch._sym_sqrt"};

std::string literalSource(const OrderedJson& value) {
    if (value.is_array()) {
        Sources items;
        std::ranges::transform(value, std::back_inserter(items), literalSource);
        return fmt::format("[{}]", fmt::join(items, ", "));
    }
    if (value.is_boolean())
        return value.get<bool>() ? "True" : "False";
    if (value.is_string())
        return stringSource(value.get<std::string>());
    if (!value.is_number())
        throw Inexpressible();
    return value.dump();
}

/// A .pt2 holds the attributes of a composite marker as JSON, and the operator takes them as pairs.
std::string compositeAttributesSource(const std::string& text) {
    const OrderedJson stored = OrderedJson::parse(text, nullptr, false);
    if (!stored.contains("attr") || !stored["attr"].is_object())
        throw Inexpressible();
    Sources pairs;
    for (const auto& [name, value] : stored["attr"].items())
        pairs.push_back(tupleSource({stringSource(name), literalSource(value)}));
    return tupleSource(pairs);
}

const Argument& operandAt(const Node& node, size_t position) {
    if (position >= node.arguments.size())
        throw Inexpressible();
    return node.arguments[position].value;
}

const Graph& bodyAt(const Node& node, size_t position) {
    const auto* subgraph = operandAt(node, position).as<Subgraph>();
    if (subgraph == nullptr)
        throw Inexpressible();
    return *subgraph->graph;
}

/// Writes the statements of one graph.
class BlockWriter {
public:
    BlockWriter(const Graph& graph, Scope scope, size_t indent, NamePool& names, Imports& imports)
        : m_graph(graph), m_scope(std::move(scope)), m_indent(indent), m_names(names), m_imports(imports) {
        for (const Node& node : graph.nodes)
            addNode(node);
    }

    /// The statements, then the writes that a functional graph lists among its outputs, then the return.
    std::string finishForward() {
        Sources values;
        for (const Output& output : m_graph.outputs) {
            if (!output.isForUser())
                addMutation(output);
            else if (output.value.as<ValueRef>() != nullptr)
                values.push_back(sourceOf(output.value));
        }
        addLine("return " + tupleSource(values));
        return m_text;
    }

private:
    void addLine(const std::string& line) { m_text += std::string(m_indent, ' ') + line + '\n'; }

    std::string define(const std::string& value) {
        return value.empty() ? "_" : m_scope[value] = freshVariable(m_names, value);
    }

    std::string sourceOf(const Argument& argument) const {
        if (const auto* value = argument.as<ValueRef>())
            return m_scope.at(value->name);
        if (const auto* number = argument.as<double>())
            return numberSource(*number);
        if (const auto* text = argument.as<std::string>())
            return stringSource(*text);
        if (const auto* number = argument.as<std::complex<double>>())
            return fmt::format("complex({}, {})", numberSource(number->real()), numberSource(number->imag()));
        if (const auto* list = argument.as<ArgumentList>())
            return fmt::format("[{}]", fmt::join(sourcesOf(*list), ", "));
        if (argument.as<Subgraph>() != nullptr || argument.as<OperatorRef>() != nullptr ||
            argument.as<ArgumentDict>() != nullptr || argument.as<UnknownArgument>() != nullptr)
            throw Inexpressible();
        return formatArgument(argument);
    }

    Sources sourcesOf(const ArgumentList& list) const {
        Sources sources;
        for (const Argument& item : list)
            sources.push_back(sourceOf(item));
        return sources;
    }

    /// The operands in [first, end), with lists taken apart.
    Sources flatOperands(const Node& node, size_t first, size_t end = SIZE_MAX) const {
        Sources sources;
        for (size_t i = first; i < std::min(end, node.arguments.size()); ++i) {
            const Argument& operand = node.arguments[i].value;
            const auto* list = operand.as<ArgumentList>();
            std::ranges::move(sourcesOf(list != nullptr ? *list : ArgumentList{operand}),
                              std::back_inserter(sources));
        }
        return sources;
    }

    Sources outputSources() const {
        Sources values;
        for (const Output& output : m_graph.outputs)
            values.push_back(sourceOf(output.value));
        return values;
    }

    void addMutation(const Output& output) {
        const auto target = std::ranges::find_if(m_graph.inputs, [&](const Input& input) {
            return (input.isWeight() ? input.target : input.name) == output.target;
        });
        const bool isWrite =
            output.kind == OutputKind::BufferMutation || output.kind == OutputKind::InputMutation;
        if (!isWrite || target == m_graph.inputs.end())
            throw Inexpressible();
        addLine(fmt::format("{}.copy_({})", m_scope.at(target->name), sourceOf(output.value)));
    }

    void addNode(const Node& node) {
        if (node.op == "higher_order.cond")
            addBranch(node);
        else if (node.op == "higher_order.while_loop")
            addLoop(node);
        else if (node.op == "higher_order.wrap_with_set_grad_enabled")
            addRegion(node, "torch.set_grad_enabled", 1);
        else if (node.op == "higher_order.wrap_with_autocast")
            addRegion(node, "torch.autocast", 4);
        else
            addCall(node);
    }

    void addCall(const Node& node) {
        const std::string call = callSource(node);
        Sources targets;
        size_t next = 0;
        for (const int length : node.resultGroups) {
            Sources group(length == Node::kSingleResult ? 1 : length);
            std::ranges::generate(group, [&] { return define(node.results.at(next++)); });
            targets.push_back(length == Node::kSingleResult ? group[0]
                                                            : fmt::format("[{}]", fmt::join(group, ", ")));
        }
        for (; next < node.results.size(); ++next)
            targets.push_back(define(node.results[next]));
        const bool isUnused = targets.empty() || targets == Sources{"_"};
        const std::string line = isUnused ? call : fmt::format("{} = {}", fmt::join(targets, ", "), call);
        if (m_indent + line.size() <= kLineWidth || !call.starts_with("torch.ops.")) {
            addLine(line);
            return;
        }
        const size_t operands = line.find('(') + 1;
        addLine(line.substr(0, operands));
        m_text += wrapped(std::string_view(line).substr(operands), m_indent + kIndent, 0);
    }

    std::string callSource(const Node& node) {
        if (const auto infix = kInfixOperators.find(node.op); infix != kInfixOperators.end())
            return fmt::format("{} {} {}", sourceOf(operandAt(node, 0)), infix->second,
                               sourceOf(operandAt(node, 1)));
        if (node.op == "aten.sym_size.int")
            return fmt::format("{}.shape[{}]", sourceOf(operandAt(node, 0)), sourceOf(operandAt(node, 1)));
        if (kSizeFunctions.contains(node.op))
            return sizeFunctionSource(node);
        const std::vector<std::string_view> parts = split(node.op, '.');
        if (parts.size() != 3 || !std::ranges::all_of(parts, isPlainName) || parts[0].starts_with('_') ||
            parts[2].starts_with("__"))
            throw Inexpressible();
        return fmt::format("torch.ops.{}({})", node.op, fmt::join(argumentSources(node), ", "));
    }

    std::string sizeFunctionSource(const Node& node) {
        const std::string callee = node.op.substr(node.op.starts_with('_') ? 1 : 0);
        if (!callee.starts_with("torch."))
            m_imports.standard.insert("import " + callee.substr(0, callee.find('.')));
        const std::string operands = fmt::to_string(fmt::join(flatOperands(node, 0), ", "));
        return callee + (callee == "torch.sym_sum" ? "([" + operands + "])" : "(" + operands + ")");
    }

    /// Settings go by name wherever Python allows that, since `[1, 2], [1, 1]` tells a reader nothing.
    Sources argumentSources(const Node& node) const {
        const std::vector<NamedArgument>& arguments = node.arguments;
        const auto canBeNamed = [](const NamedArgument& argument) {
            return isPlainName(argument.name) && argument.name != "self";
        };
        Sources sources;
        bool isByName = false;
        for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
            const bool isOperand = argument == arguments.begin() || argument->name == "other" ||
                                   argument->value.as<ValueRef>() != nullptr;
            // An old file does not say how an argument was passed, and leaves out those with defaults.
            const bool needsName = argument->passing != NamedArgument::Passing::Positional &&
                                   (argument != arguments.begin() || argument->name != "self");
            isByName =
                isByName || needsName || (!isOperand && std::all_of(argument, arguments.end(), canBeNamed));
            const auto* text = argument->value.as<std::string>();
            const bool isComposite = shortOperatorName(node.op) == "mark_tensor" && argument->name == "attr";
            const std::string value =
                isComposite && text != nullptr ? compositeAttributesSource(*text) : sourceOf(argument->value);
            sources.push_back(isByName ? keywordSource(argument->name, value) : value);
        }
        return sources;
    }

    BlockWriter writeBody(const Graph& body, const Sources& operands) const {
        if (operands.size() != body.inputs.size())
            throw Inexpressible();
        Scope scope;
        for (size_t i = 0; i < operands.size(); ++i)
            scope[body.inputs[i].name] = operands[i];
        return {body, std::move(scope), m_indent + kIndent, m_names, m_imports};
    }

    /// A nested function that takes the body's first inputs and finds the `captured` ones around it.
    std::string addFunction(const char* stem, const Graph& body, const Sources& parameters,
                            const Sources& captured, bool returnsBare = false) {
        const std::string name = m_names.fresh(stem);
        if (!m_text.empty() && !m_text.ends_with("\n\n"))
            m_text += '\n';
        addLine(fmt::format("def {}({}):", name, fmt::join(parameters, ", ")));
        Sources operands = parameters;
        operands.insert(operands.end(), captured.begin(), captured.end());
        BlockWriter block = writeBody(body, operands);
        const Sources values = block.outputSources();
        block.addLine("return " + (returnsBare && values.size() == 1 ? values[0] : tupleSource(values)));
        m_text += block.m_text + '\n';
        return name;
    }

    Sources freshParameters(size_t count, const char* stem) {
        Sources parameters(count);
        std::ranges::generate(parameters, [&] { return m_names.fresh(stem); });
        return parameters;
    }

    void addUnpacking(const Node& node, const std::string& call) {
        Sources targets;
        for (const std::string& result : node.results)
            targets.push_back(define(result));
        addLine(fmt::format("{} = {}", tupleSource(targets), call));
    }

    void addBranch(const Node& node) {
        const Sources operands = flatOperands(node, 3);
        const Sources parameters = freshParameters(operands.size(), "operand");
        const std::string ifTrue = addFunction("if_true", bodyAt(node, 1), parameters, {});
        const std::string ifFalse = addFunction("if_false", bodyAt(node, 2), parameters, {});
        addUnpacking(node, fmt::format("torch.cond({}, {}, {}, {})", sourceOf(operandAt(node, 0)), ifTrue,
                                       ifFalse, tupleSource(operands)));
    }

    void addLoop(const Node& node) {
        const Sources carried = flatOperands(node, 2, 3);
        const Sources captured = flatOperands(node, 3);
        const Sources parameters = freshParameters(carried.size(), "carried");
        const std::string condition = addFunction("goes_on", bodyAt(node, 0), parameters, captured, true);
        const std::string step = addFunction("step", bodyAt(node, 1), parameters, captured);
        addUnpacking(node,
                     fmt::format("torch.while_loop({}, {}, {})", condition, step, tupleSource(carried)));
    }

    /// The operands before the body are those of the context manager.
    void addRegion(const Node& node, std::string_view manager, size_t bodyPosition) {
        addLine(fmt::format("with {}({}):", manager, fmt::join(flatOperands(node, 0, bodyPosition), ", ")));
        BlockWriter block = writeBody(bodyAt(node, bodyPosition), flatOperands(node, bodyPosition + 1));
        const Sources values = block.outputSources();
        if (block.m_text.empty() || values.size() < node.results.size())
            throw Inexpressible();
        m_text += block.m_text;
        for (size_t i = 0; i < node.results.size(); ++i)
            m_scope[node.results[i]] = values[i];
    }

    const Graph& m_graph;
    Scope m_scope;
    size_t m_indent;
    NamePool& m_names;
    Imports& m_imports;
    std::string m_text;
};

} // namespace

std::string freshVariable(NamePool& names, const std::string& name) {
    // In a class, Python mangles a name that starts with two underscores.
    const std::string bare = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    return names.fresh(isPlainName(bare) ? bare : "value");
}

std::string forwardSource(const Graph& graph, Scope inputs, NamePool& names, Imports& imports) {
    return BlockWriter(graph, std::move(inputs), 2 * kIndent, names, imports).finishForward();
}

} // namespace fxsleuth::minifier
