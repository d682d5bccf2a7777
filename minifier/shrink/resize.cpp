#include "minifier/shrink/resize.h"

#include "minifier/shrink/program_edits.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

constexpr int64_t kMaxIndices = 1 << 22;

const std::set<std::string_view> kPositionArguments{"end", "index", "split_size", "start"};

/// Unwinds a plan that cannot work.
struct Unfit {};

/// The same place on a shorter axis. An inner place stays an inner one.
int64_t scalePosition(int64_t position, int64_t from, int64_t to) {
    if (position < 0)
        return position < -from ? position : -scalePosition(-position, from, to);
    if (position == 0 || position > from || to < 2)
        return position;
    return position == from ? to : std::clamp<int64_t>((position * to + from / 2) / from, 1, to - 1);
}

/// Replaces each index by its rank, so that equal ones stay equal and the others distinct.
Tensor rankIndices(const Tensor& indices) {
    std::vector<double> values = indices.toDoubles();
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
    const auto zero = std::ranges::lower_bound(sorted, 0.0);
    for (double& value : values)
        value = static_cast<double>(std::ranges::lower_bound(sorted, value) - zero);
    return withValues(indices, values);
}

/// Walks the nodes once. An input gets its sizes when a node first reads it, so that it can match the results
/// before it, whose sizes come from running those nodes.
class Resizer {
public:
    Resizer(const Program& program, const SizeClasses& classes, const SizePlan& plan, Sampling sampling,
            Lab& lab)
        : m_old(program), m_new(program), m_classes(classes), m_plan(plan), m_sampling(sampling), m_lab(lab),
          m_indices(findIndices(program.graph)) {
        for (size_t i = 0; i < plan.size(); ++i) {
            if (const std::string& symbol = classes.variables()[i].symbol; !symbol.empty())
                m_symbols[symbol] = plan[i];
        }
    }

    std::optional<Program> run() && {
        bindNumberInputs();
        for (m_position = 0; m_position < m_new.graph.nodes.size(); ++m_position) {
            Node& node = m_new.graph.nodes[m_position];
            for (const std::string& operand : node.operands())
                bind(operand);
            for (NamedArgument& argument : node.arguments)
                argument.value = adjusted(m_old.graph.nodes[m_position], argument);
        }
        for (const std::string& input : tensorInputs(m_old))
            bind(input);
        auto program = m_lab.vet(std::move(m_new));
        return program && keepsCharacter(program->graph) ? program : std::nullopt;
    }

private:
    const Shape& oldShape(const std::string& value) const { return m_old.graph.typeOf(value).shape; }

    const Shape& newShape(const std::string& value) {
        if (!m_shapes.contains(value))
            runPrefix();
        const auto found = m_shapes.find(value);
        if (found == m_shapes.end() || found->second.size() != oldShape(value).size())
            throw Unfit();
        return found->second;
    }

    void runPrefix() {
        Program prefix = m_new;
        prefix.graph.nodes.resize(m_position);
        prefix.graph.outputs.clear();
        for (const std::string& input : tensorInputs(m_old)) {
            if (!m_shapes.contains(input))
                removeInput(prefix, input);
        }
        const auto recording = m_lab.run(prefix);
        if (!recording)
            throw Unfit();
        for (const auto& [name, view] : recording->tensors)
            m_shapes.try_emplace(name, view.shape);
    }

    int64_t sizeFrom(const SizeClasses::Source& source, int64_t old) {
        if (source.variable)
            return m_plan[*source.variable];
        return source.result && old > 1 ? newShape(source.result->value)[source.result->axis] : old;
    }

    void bindNumberInputs() {
        const auto inputs = m_old.graph.userInputs();
        for (size_t i = 0; i < inputs.size(); ++i) {
            if (inputs[i]->literal)
                continue;
            ValueType& type = m_new.graph.types.at(inputs[i]->name);
            if (type.kind != ValueType::Kind::Int || !type.symbolic)
                continue;
            if (const auto value = evaluateSize(type.symbolic->value, m_symbols))
                m_new.exampleInputs->at(i) = type.example = *value;
        }
    }

    void bind(const std::string& input) {
        const Tensor* data = findData(m_old, input);
        if (data == nullptr || m_shapes.contains(input))
            return;
        Shape shape = data->shape();
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            const int64_t old = shape[axis];
            const std::string symbolic = sizeExpression(m_old.graph.typeOf(input), axis);
            shape[axis] = symbolic.empty() ? sizeFrom(m_classes.sourceOf({input, axis}), old)
                                           : evaluateSize(symbolic, m_symbols).value_or(old);
            if (shape[axis] > old || (shape[axis] < 2 && shape[axis] != old))
                throw Unfit();
        }
        const Tensor smaller = resampled(*data, shape, m_sampling);
        setData(m_new, input,
                m_indices.contains(input) && mayBeOutOfRange(smaller) ? rankIndices(smaller) : smaller);
        m_shapes[input] = shape;
    }

    bool mayBeOutOfRange(const Tensor& indices) const {
        if (indices.count() == 0 || indices.count() > kMaxIndices)
            return false;
        const auto [lowest, highest] = std::ranges::minmax(indices.toDoubles());
        const double reach = std::max(highest + 1, -lowest);
        return std::ranges::any_of(firstNumbers(m_plan.size()), [&](size_t i) {
            return m_plan[i] < m_classes.variables()[i].original && static_cast<double>(m_plan[i]) < reach;
        });
    }

    /// The axis of the first operand that the node's `dim` names.
    std::optional<SizeClasses::Axis> workingAxis(const Node& node) const {
        const auto* self = node.arguments.front().value.as<ValueRef>();
        const Argument* dim = node.findArgument("dim");
        if (self == nullptr || (dim != nullptr && dim->as<int64_t>() == nullptr))
            return std::nullopt;
        const int64_t rank = std::ssize(oldShape(self->name));
        const int64_t axis = dim == nullptr ? 0 : dim->toInt();
        if (axis < -rank || axis >= rank)
            return std::nullopt;
        return SizeClasses::Axis{self->name, static_cast<size_t>((axis + rank) % rank)};
    }

    Argument adjusted(const Node& node, const NamedArgument& argument) {
        if (m_classes.holdsSizes(m_position, argument))
            return adjustedSizes(node, argument.value);
        const auto* number = argument.value.as<int64_t>();
        if (number != nullptr && argument.name == "groups" && *number > 1 && isConvolution(node))
            return adjustedGroups(node);
        if (number != nullptr && argument.name == "HxW") {
            const Shape& shape = newShape(node.operands().front());
            return elementCount({shape.begin() + std::min<ptrdiff_t>(2, std::ssize(shape)), shape.end()});
        }
        const bool isPosition = number != nullptr && kPositionArguments.contains(argument.name);
        const auto axis = isPosition || argument.name == "split_sizes" ? workingAxis(node) : std::nullopt;
        if (!axis)
            return argument.value;
        const int64_t from = oldShape(axis->value)[axis->axis];
        const int64_t to = newShape(axis->value)[axis->axis];
        return isPosition ? scalePosition(*number, from, to) : scaledParts(argument.value, from, to);
    }

    static Argument scaledParts(const Argument& sizes, int64_t from, int64_t to) {
        ArgumentList parts = sizes.toList();
        int64_t end = 0;
        for (Argument& part : parts) {
            if (part.as<int64_t>() == nullptr)
                return sizes;
            const int64_t start = std::exchange(end, end + part.toInt());
            part = scalePosition(end, from, to) - scalePosition(start, from, to);
        }
        return parts;
    }

    int64_t adjustedGroups(const Node& node) {
        const Shape filter = newShape(node.argument("weight").toValueName());
        const Shape input = newShape(node.argument("input").toValueName());
        const int64_t groups =
            input.at(input.size() + 1 - filter.size()) / std::max<int64_t>(filter.at(1), 1);
        if (groups < 2)
            throw Unfit();
        return groups;
    }

    Argument adjustedSizes(const Node& node, const Argument& sizes) {
        if (const auto* size = sizes.as<int64_t>())
            return sizeFrom(m_classes.sourceOf(m_position, *size), *size);
        if (sizes.as<ArgumentList>() == nullptr)
            return sizes;
        ArgumentList entries = sizes.toList();
        const auto remainder = m_classes.remainderOf(m_position);
        for (size_t i = 0; i < entries.size(); ++i)
            entries[i] = i == remainder ? Argument(int64_t{1}) : adjustedSizes(node, entries[i]);
        if (remainder) {
            const Shape shape = newShape(node.operands().front());
            const auto axis = node.findArgument("dim") != nullptr ? workingAxis(node) : std::nullopt;
            const int64_t others = std::max<int64_t>(elementCount(Argument(entries).toInts()), 1);
            entries[*remainder] = (axis ? shape[axis->axis] : elementCount(shape)) / others;
        }
        return entries;
    }

    bool keepsCharacter(const Graph& graph) const {
        for (size_t position = 0; position < graph.nodes.size(); ++position) {
            for (const std::string& result : graph.nodes[position].results) {
                if (!result.empty() && !keepsCharacter(graph, position, result))
                    return false;
            }
        }
        return true;
    }

    bool keepsCharacter(const Graph& graph, size_t position, const std::string& result) const {
        const Node& node = graph.nodes[position];
        const Shape& before = oldShape(result);
        const Shape& after = graph.typeOf(result).shape;
        if (before.size() != after.size())
            return false;
        const std::string self = node.operands().empty() ? result : node.operands().front();
        const bool hasSameAxes = oldShape(self).size() == before.size() && !isReshaping(node);
        for (size_t axis = 0; axis < before.size(); ++axis) {
            if (std::min<int64_t>(before[axis], 2) != std::min<int64_t>(after[axis], 2))
                return false;
            if (hasSameAxes && m_classes.isNewSize(position, {result, axis}) &&
                (before[axis] <=> oldShape(self)[axis]) !=
                    (after[axis] <=> graph.typeOf(self).shape.at(axis)))
                return false;
        }
        return true;
    }

    const Program& m_old;
    Program m_new;
    const SizeClasses& m_classes;
    const SizePlan& m_plan;
    Sampling m_sampling;
    Lab& m_lab;
    std::set<std::string> m_indices;
    std::map<std::string, int64_t> m_symbols;
    /// Of the inputs that are bound, and the results that have been run.
    std::map<std::string, Shape> m_shapes;
    size_t m_position = 0;
};

} // namespace

std::optional<Program> resize(const Program& program, const SizeClasses& classes, const SizePlan& plan,
                              Sampling sampling, Lab& lab) {
    try {
        return Resizer(program, classes, plan, sampling, lab).run();
    } catch (const Unfit&) {
        return std::nullopt;
    }
}

} // namespace fxsleuth::minifier
