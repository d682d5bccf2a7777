#include "core/graph/name_pool.h"
#include "core/graph/print.h"
#include "core/support/text.h"
#include "minifier/repro/repro.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

constexpr int64_t kMaxInlineElements = 8;
constexpr std::string_view kKeywords =
    "False None True and as assert async await break class continue def del elif else except finally for "
    "from "
    "global if import in is lambda nonlocal not or pass raise return try while with yield";

/// Unwinds the writer when it meets something that it cannot say in Python.
struct Inexpressible {};

/// ASCII only: Python takes few other characters, and folds some of those into one.
bool isPlainName(std::string_view name) {
    static const std::vector<std::string_view> keywords = split(kKeywords, ' ');
    return isIdentifier(name) && std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; }) &&
           std::ranges::find(keywords, name) == keywords.end();
}

std::string numberSource(double number) {
    return std::isfinite(number) ? formatArgument(number) : fmt::format("float(\"{}\")", number);
}

std::optional<std::string> inlineTensorSource(const Tensor& tensor) {
    const DType dtype = tensor.dtype();
    const bool isWholeStorage = tensor.isContiguous() && tensor.storage().size() == tensor.byteSize();
    if (tensor.count() > kMaxInlineElements || !isWholeStorage || isComplex(dtype) || dtype == DType::UInt64)
        return std::nullopt;
    std::vector<std::string> elements;
    if (isDiscrete(dtype)) {
        for (const int64_t element : tensor.toInts())
            elements.push_back(std::to_string(element));
    } else {
        for (const double element : tensor.toDoubles()) {
            const bool isShort = dtype != DType::Float64 && std::isfinite(element) && element != 0;
            elements.push_back(isShort ? fmt::format("{}", static_cast<float>(element))
                                       : numberSource(element));
        }
    }
    return fmt::format("torch.tensor([{}], dtype=torch.{}){}", fmt::join(elements, ", "), nameOf(dtype),
                       tensor.shape().size() == 1 ? "" : ".reshape(" + formatShape(tensor.shape()) + ")");
}

std::string calleeSource(const std::string& op) {
    const std::vector<std::string_view> parts = split(op, '.');
    if (parts.size() != 3 || !std::ranges::all_of(parts, isPlainName) || parts[0].starts_with('_') ||
        parts[2].starts_with("__"))
        throw Inexpressible();
    return "torch.ops." + op;
}

class ModuleWriter {
public:
    explicit ModuleWriter(const Program& program) : m_program(program), m_graph(program.graph) {
        for (const char* name : {"self", "torch", "float", "complex", "_"})
            m_names.reserve(name);
    }

    std::string write() {
        if (m_program.convention || !m_program.exampleInputs)
            throw Inexpressible();
        for (const Input& input : m_graph.inputs)
            input.isWeight() ? addWeight(input) : addUserInput(input);
        std::string body;
        for (const Node& node : m_graph.nodes)
            body += fmt::format("        {}\n", statementSource(node));
        body += returnSource();

        std::string source = "class Repro(torch.nn.Module):\n";
        if (!m_weights.empty())
            source += "    def __init__(self):\n        super().__init__()\n" + m_weights + "\n";
        source += fmt::format("    def forward({}):\n{}\n\n", fmt::join(m_parameters, ", "), body);
        if (m_usesSavedWeights)
            source += "weights = {**program.state_dict, **program.constants}\n";
        return source + (m_inputs.empty() ? "inputs = ()\n" : "inputs = (\n" + m_inputs + ")\n");
    }

private:
    std::string freshName(const std::string& name) {
        return m_names.fresh(isPlainName(name) && !name.starts_with("__") ? name : "value");
    }

    std::string define(const std::string& value) {
        return value.empty() ? "_" : m_sources[value] = freshName(value);
    }

    void addWeight(const Input& input) {
        const Tensor* data = m_graph.findWeight(input.name);
        if (data == nullptr)
            throw Inexpressible();
        // Export's prefixes also keep a name clear of nn.Module's own attributes.
        const bool hasPrefix = input.name.size() > 2 && input.name[1] == '_';
        const std::string name = freshName(hasPrefix ? input.name : "c_" + input.name);
        const std::optional<std::string> literal = inlineTensorSource(*data);
        m_usesSavedWeights = m_usesSavedWeights || !literal;
        const std::string value = literal.value_or("weights[" + quoteLiteral(input.target) + "]");
        if (input.kind == InputKind::Parameter)
            m_weights += fmt::format("        self.{} = torch.nn.Parameter({}, False)", name, value);
        else if (input.kind == InputKind::Buffer)
            m_weights += fmt::format("        self.register_buffer(\"{}\", {})", name, value);
        else
            m_weights += fmt::format("        self.{} = {}", name, value);
        m_weights += literal ? "\n" : typeComment(input.name) + "\n";
        m_sources[input.name] = "self." + name;
    }

    void addUserInput(const Input& input) {
        const size_t index = m_parameters.size() - 1;
        if (input.kind != InputKind::User || input.literal)
            throw Inexpressible();
        const auto* data = std::get_if<Tensor>(&m_program.exampleInputs->at(index));
        if (data == nullptr)
            throw Inexpressible();
        m_parameters.push_back(define(input.name));
        const std::optional<std::string> literal = inlineTensorSource(*data);
        m_inputs +=
            literal ? fmt::format("    {},\n", *literal)
                    : fmt::format("    program.example_inputs[0][{}],{}\n", index, typeComment(input.name));
    }

    std::string typeComment(const std::string& value) const {
        const ValueType& type = m_graph.typeOf(value);
        if (!type.isTensor() || type.symbolic)
            return {};
        return "  # " + formatType(type);
    }

    std::string argumentSource(const Argument& argument) const {
        if (const auto* value = argument.as<ValueRef>())
            return m_sources.at(value->name);
        if (const auto* number = argument.as<double>())
            return numberSource(*number);
        if (const auto* number = argument.as<std::complex<double>>())
            return fmt::format("complex({}, {})", numberSource(number->real()), numberSource(number->imag()));
        if (const auto* list = argument.as<ArgumentList>()) {
            std::vector<std::string> items;
            for (const Argument& item : *list)
                items.push_back(argumentSource(item));
            return fmt::format("[{}]", fmt::join(items, ", "));
        }
        if (argument.as<Subgraph>() != nullptr || argument.as<OperatorRef>() != nullptr ||
            argument.as<ArgumentDict>() != nullptr || argument.as<UnknownArgument>() != nullptr)
            throw Inexpressible();
        return formatArgument(argument);
    }

    std::string callSource(const Node& node) const {
        std::vector<std::string> arguments;
        bool isByName = false;
        for (const NamedArgument& argument : node.arguments) {
            isByName = isByName || argument.passing != NamedArgument::Passing::Positional;
            if (isByName && !isPlainName(argument.name))
                throw Inexpressible();
            arguments.push_back((isByName ? argument.name + "=" : "") + argumentSource(argument.value));
        }
        return fmt::format("{}({})", calleeSource(node.op), fmt::join(arguments, ", "));
    }

    std::string statementSource(const Node& node) {
        std::string call = callSource(node);
        std::vector<std::string> targets;
        size_t next = 0;
        for (const int length : node.resultGroups) {
            std::vector<std::string> group(length == Node::kSingleResult ? 1 : length);
            std::ranges::generate(group, [&] { return define(node.results.at(next++)); });
            targets.push_back(length == Node::kSingleResult ? group[0]
                                                            : fmt::format("[{}]", fmt::join(group, ", ")));
        }
        for (; next < node.results.size(); ++next)
            targets.push_back(define(node.results[next]));
        if (targets.empty())
            return call;
        return fmt::format("{} = {}{}", fmt::join(targets, ", "), call,
                           node.results.empty() || node.results[0].empty() ? ""
                                                                           : typeComment(node.results[0]));
    }

    std::string returnSource() const {
        std::string mutations;
        std::vector<std::string> values;
        for (const Output& output : m_graph.outputs) {
            if (output.isForUser()) {
                values.push_back(argumentSource(output.value));
                continue;
            }
            const auto target = std::ranges::find_if(m_graph.inputs, [&](const Input& input) {
                return (input.isWeight() ? input.target : input.name) == output.target;
            });
            if (target == m_graph.inputs.end())
                throw Inexpressible();
            mutations += fmt::format("        {}.copy_({})\n", m_sources.at(target->name),
                                     argumentSource(output.value));
        }
        return fmt::format("{}        return ({}{})\n", mutations, fmt::join(values, ", "),
                           values.size() == 1 ? "," : "");
    }

    const Program& m_program;
    const Graph& m_graph;
    NamePool m_names;
    /// The Python expression for each value.
    std::unordered_map<std::string, std::string> m_sources;
    std::vector<std::string> m_parameters{"self"};
    std::string m_weights;
    std::string m_inputs;
    bool m_usesSavedWeights = false;
};

} // namespace

std::optional<std::string> moduleSource(const Program& program) {
    try {
        return ModuleWriter(program).write();
    } catch (const Inexpressible&) {
        return std::nullopt;
    }
}

} // namespace fxsleuth::minifier
