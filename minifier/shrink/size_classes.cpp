#include "minifier/shrink/size_classes.h"

#include "core/graph/operator_families.h"
#include "core/graph/symbol_values.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/retype.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

const std::set<std::string_view> kSizeArguments{
    "group", "input_size", "normalized_shape", "num_groups", "output_size", "shape", "size", "sizes"};
/// These are sizes in some operators only, so they count if an axis of the node agrees.
const std::set<std::string_view> kLikelySizeArguments{"C", "N", "end",         "k",    "length",
                                                      "m", "n", "num_classes", "steps"};
const std::set<std::string_view> kReshaping{"_unsafe_view", "reshape", "unflatten", "view", "view_copy"};

std::pair<std::string, int64_t> keyIn(size_t position, int64_t size) {
    return {"#" + std::to_string(position), size};
}

bool isTransposed(const Node& node) {
    const Argument* flag = node.findArgument("transposed");
    return node.op.find("transpose") != std::string::npos ||
           (flag != nullptr && flag->as<bool>() != nullptr && flag->toBool());
}

ArgumentList entriesOf(const Argument& argument) {
    return argument.as<ArgumentList>() != nullptr ? argument.toList() : ArgumentList{argument};
}

} // namespace

bool isReshaping(const Node& node) {
    return kReshaping.contains(shortOperatorName(node.op));
}

bool isConvolution(const Node& node) {
    const Argument* input = node.findArgument("input");
    const Argument* weight = node.findArgument("weight");
    return shortOperatorName(node.op).find("conv") != std::string_view::npos && input != nullptr &&
           input->as<ValueRef>() != nullptr && weight != nullptr && weight->as<ValueRef>() != nullptr;
}

SizeClasses::SizeClasses(const Program& program) : m_program(program), m_graph(program.graph) {
    for (size_t position = 0; position < m_graph.nodes.size(); ++position)
        joinWithin(position);
    joinTargets();
    for (const Key& key : m_pinned)
        m_sources[rootOf(key)];
    addSymbols();
    // A class is free if an input or an argument has it before any result does.
    for (size_t position = 0; position < m_graph.nodes.size(); ++position) {
        const Node& node = m_graph.nodes[position];
        for (const std::string& operand : node.operands())
            claimInput(operand);
        claimArguments(position);
        for (const std::string& result : node.results) {
            for (size_t axis = 0; !result.empty() && axis < m_graph.typeOf(result).shape.size(); ++axis)
                m_sources.try_emplace(rootOf({result, axis}), Source{.result = Axis{result, axis}});
        }
    }
    for (const std::string& input : tensorInputs(program))
        claimInput(input);
}

SizeClasses::Key SizeClasses::rootOf(Key key) const {
    for (auto parent = m_parents.find(key); parent != m_parents.end(); parent = m_parents.find(key))
        key = parent->second;
    return key;
}

void SizeClasses::join(const Key& a, const Key& b) {
    if (const Key root = rootOf(a); root != rootOf(b))
        m_parents[rootOf(b)] = root;
}

bool SizeClasses::isFixedAxis(const std::string& value, size_t axis) const {
    const ValueType& type = m_graph.typeOf(value);
    return type.shape[axis] > 1 && sizeExpression(type, axis).empty();
}

void SizeClasses::joinWithin(size_t position) {
    const Node& node = m_graph.nodes[position];
    std::vector<std::string> values = node.operands();
    std::ranges::copy_if(node.results, std::back_inserter(values),
                         [](const auto& name) { return !name.empty(); });
    for (const std::string& value : values) {
        const Shape& shape = m_graph.typeOf(value).shape;
        const bool isFilter = isConvolution(node) && node.argument("weight").toValueName() == value;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            // A kernel's size belongs to the operator, as its stride does.
            if ((isFilter && axis >= 2) || readsWholeStorage(node))
                m_pinned.emplace_back(value, axis);
            else if (isFixedAxis(value, axis))
                join({value, axis}, keyIn(position, shape[axis]));
        }
        if (readsWholeStorage(node))
            std::ranges::transform(shape, std::back_inserter(m_pinned), std::bind_front(keyIn, position));
    }
    if (shortOperatorName(node.op).starts_with("unbind"))
        m_pinned.push_back(keyIn(position, std::ssize(node.results)));
}

/// A mutation or a gradient has the shape of its input.
void SizeClasses::joinTargets() {
    for (const Output& output : m_graph.outputs) {
        for (const Input& input : m_graph.inputs) {
            if (output.target.empty() || output.target != (input.isWeight() ? input.target : input.name))
                continue;
            for (size_t axis = 0; axis < m_graph.typeOf(input.name).shape.size(); ++axis)
                join({input.name, axis}, {output.value.toValueName(), axis});
        }
    }
}

void SizeClasses::addSymbols() {
    for (const auto& [symbol, value] : solveSymbols(m_program, *m_program.exampleInputs)) {
        const auto range = m_program.ranges.find(symbol);
        const int64_t least = range == m_program.ranges.end() ? 2 : range->second.min.value_or(2);
        m_variables.push_back({.original = value, .least = std::max<int64_t>(least, 2), .symbol = symbol});
    }
}

void SizeClasses::claimAsVariable(const Key& key, int64_t size) {
    if (m_sources.try_emplace(rootOf(key), Source{.variable = m_variables.size()}).second)
        m_variables.push_back({.original = size});
}

void SizeClasses::claimInput(const std::string& value) {
    const Tensor* data = findData(m_program, value);
    for (size_t axis = 0; data != nullptr && axis < data->shape().size(); ++axis) {
        if (isFixedAxis(value, axis))
            claimAsVariable({value, axis}, data->shape()[axis]);
    }
}

void SizeClasses::claimArguments(size_t position) {
    const Node& node = m_graph.nodes[position];
    for (const NamedArgument& argument : node.arguments) {
        if (!holdsSizes(position, argument))
            continue;
        Shape sizes;
        for (const Argument& entry : entriesOf(argument.value))
            sizes.push_back(entry.as<int64_t>() != nullptr ? entry.toInt() : 0);
        std::optional<size_t> remainder;
        const bool needsRemainder = isReshaping(node) && std::ranges::min(sizes) > 0;
        for (size_t i = 0; needsRemainder && i < sizes.size(); ++i) {
            if (sizes[i] > 1 && std::ranges::count(sizes, sizes[i]) == 1 &&
                !m_sources.contains(rootOf(keyIn(position, sizes[i]))))
                remainder = m_remainders[position] = i;
        }
        for (size_t i = 0; i < sizes.size(); ++i) {
            if (sizes[i] > 1 && i != remainder)
                claimAsVariable(keyIn(position, sizes[i]), sizes[i]);
        }
    }
}

bool SizeClasses::holdsSizes(size_t position, const NamedArgument& argument) const {
    const Node& node = m_graph.nodes[position];
    if (entriesOf(argument.value).empty() || shortOperatorName(node.op).starts_with("slice") ||
        shortOperatorName(node.op).starts_with("unfold"))
        return false;
    if (argument.name == "groups")
        return isTransposed(node);
    const auto* number = argument.value.as<int64_t>();
    return kSizeArguments.contains(argument.name) ||
           (number != nullptr && kLikelySizeArguments.contains(argument.name) &&
            m_parents.contains(keyIn(position, *number)));
}

SizeClasses::Source SizeClasses::sourceOf(const Axis& axis) const {
    const auto found = m_sources.find(rootOf({axis.value, axis.axis}));
    return found == m_sources.end() ? Source() : found->second;
}

SizeClasses::Source SizeClasses::sourceOf(size_t position, int64_t size) const {
    const auto found = m_sources.find(rootOf(keyIn(position, size)));
    return found == m_sources.end() ? Source() : found->second;
}

std::optional<size_t> SizeClasses::remainderOf(size_t position) const {
    const auto found = m_remainders.find(position);
    return found == m_remainders.end() ? std::nullopt : std::optional(found->second);
}

bool SizeClasses::isNewSize(size_t position, const Axis& result) const {
    const int64_t size = m_graph.typeOf(result.value).shape[result.axis];
    return std::ranges::all_of(m_graph.nodes[position].operands(), [&](const std::string& operand) {
        return std::ranges::count(m_graph.typeOf(operand).shape, size) == 0;
    });
}

} // namespace fxsleuth::minifier
