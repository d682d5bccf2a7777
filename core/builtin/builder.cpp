#include "core/builtin/builder.h"

#include "core/builtin/numbers.h"
#include "core/graph/operator_families.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Whether the operands' elements alone decide the results: no randomness, no look at raw storage.
bool isRepeatable(const Node& node) {
    if (!node.op.starts_with("aten.") || node.findArgument("generator") != nullptr)
        return false;
    for (const char* word : {"rand", "dropout", "empty", "as_strided"}) {
        if (node.op.find(word) != std::string::npos)
            return false;
    }
    return std::ranges::none_of(node.arguments, [](const NamedArgument& argument) {
        const auto* probability = argument.value.as<double>();
        return argument.name.starts_with("dropout") && probability != nullptr && *probability != 0;
    });
}

/// A weight that was rounded to a grid keeps its operator, since plain numbers would not show the grid.
bool mayBecomeConstant(const Node& node) {
    return !node.results.empty() && isRepeatable(node) && !fakesQuantisation(node);
}

bool isStatic(const ValueType& type) {
    return type.isTensor() && std::ranges::count(type.shape, kUnknownSize) == 0 && sizesOf(type).isFixed();
}

Tensor applyTo(const Tensor& tensor, const std::string& op, const Argument& option) {
    const Node node{.name = "result",
                    .op = op,
                    .arguments = bindArguments(op, {ValueRef{"data"}, option}),
                    .results = {"result"}};
    return std::get<Tensor>(
        libtorch::evaluate(node, [&](const std::string&) -> Datum { return tensor; }).at(0));
}

} // namespace

int64_t Value::axis(int64_t dim) const {
    const int64_t axes = std::max<int64_t>(rank(), 1);
    require(dim >= -axes && dim < axes, "a dimension is out of range");
    return dim < 0 ? dim + axes : dim;
}

Size Value::size(int64_t dim) const {
    const int64_t index = axis(dim);
    return shape.empty() ? Size(1) : shape[index];
}

const Tensor* Value::constant() const {
    return builder->graph().findWeight(name);
}

Builder::Builder(Graph& graph, NamePool names) : m_graph(graph), m_names(std::move(names)) {
    for (const Input& input : graph.inputs) {
        if (input.isWeight())
            m_weightsBehind[input.name] = input.target;
    }
}

void Builder::setSource(const Node& node) {
    m_source = &node;
    m_newest.clear();
}

Value Builder::value(const std::string& name) {
    const ValueType& type = m_graph.typeOf(name);
    require(type.isTensor(), "it uses a number that is known only at run time");
    return {{name}, this, type.dtype, sizesOf(type)};
}

const Node* Builder::producerOf(const std::string& value) const {
    const auto found = m_producers.find(value);
    return found == m_producers.end() ? nullptr : &m_graph.nodes[found->second];
}

Value Builder::constant(const Tensor& data, const std::string& weight) {
    const std::string name = m_names.fresh("c_" + m_source->name);
    m_graph.addConstant(name, data);
    std::find_if(m_graph.inputs.rbegin(), m_graph.inputs.rend(), [&](const Input& input) {
        return input.name == name;
    })->target = weight;
    m_weightsBehind[name] = weight;
    return value(name);
}

Value Builder::scalar(const Argument& number, DType dtype) {
    if (const auto* value = number.as<ValueRef>())
        return numberAsTensor(*this, value->name, dtype);
    const auto* integer = number.as<int64_t>();
    const Tensor exact = integer != nullptr ? Tensor::of<int64_t>({}, {*integer})
                                            : Tensor::of<double>({}, {number.toDouble()});
    return constant(convertTensor(exact, dtype));
}

Value Builder::integers(const Shape& values, DType dtype) {
    if (dtype == DType::Int64)
        return constant(Tensor::of({std::ssize(values)}, values));
    require(std::ranges::all_of(values, [](int64_t item) { return std::in_range<int32_t>(item); }),
            "a size does not fit in 32 bits");
    return constant(Tensor::of({std::ssize(values)}, std::vector<int32_t>(values.begin(), values.end())));
}

void Builder::setQuantisation(const Value& value, QuantisationGrid grid) {
    m_graph.types.at(value.name).quantisation = std::make_shared<const QuantisationGrid>(std::move(grid));
}

std::string Builder::weightBehind(const std::string& value) const {
    const auto found = m_weightsBehind.find(value);
    return found == m_weightsBehind.end() ? std::string() : found->second;
}

Size Builder::size(const Argument& argument) const {
    const auto* reference = argument.as<ValueRef>();
    if (reference == nullptr)
        return argument.toInt();
    const ValueType& type = m_graph.typeOf(reference->name);
    require(type.kind == ValueType::Kind::Int && type.symbolic,
            "it uses a number that is known only at run time");
    const auto* example = std::get_if<int64_t>(&type.example);
    return Size::parse(type.symbolic->value, example != nullptr ? std::optional(*example) : std::nullopt);
}

Argument Builder::numbers(const Sizes& sizes) {
    ArgumentList list;
    for (const Size& size : sizes)
        list.push_back(number(size));
    return list;
}

Argument Builder::number(const Size& size) {
    return computeSize(*this, size);
}

std::string Builder::remember(const std::string& key, const std::function<std::string()>& compute) {
    const auto found = m_remembered.find(key);
    if (found != m_remembered.end() && m_producers.contains(found->second))
        return found->second;
    const std::string name = compute();
    // It is shared from now on, so no node may take it for its own.
    m_newest.clear();
    return m_remembered[key] = name;
}

std::vector<std::string> Builder::add(const std::string& op, std::vector<NamedArgument> arguments,
                                      std::vector<ValueType> types) {
    std::vector<std::string> results;
    for (ValueType& type : types) {
        results.push_back(m_names.fresh(m_source->name));
        m_graph.types[results.back()] = std::move(type);
    }
    append({.name = results.size() == 1 ? results.front() : m_names.fresh(m_source->name),
            .op = op,
            .arguments = std::move(arguments),
            .results = results,
            .origins = m_source->origins,
            .metadata = m_source->metadata});
    return results;
}

Value Builder::add(const std::string& op, std::vector<NamedArgument> arguments, DType dtype,
                   const Sizes& shape) {
    m_newest = add(op, std::move(arguments), {tensorType(dtype, shape)}).front();
    return value(m_newest);
}

Value Builder::call(const std::string& op, const ArgumentList& arguments, DType dtype, const Sizes& shape) {
    Value result = add(op, bindArguments(op, arguments), dtype, shape);
    const std::optional<Values> folded = fold(m_graph.nodes.back());
    if (!folded)
        return result;
    truncate(m_graph.nodes.size() - 1);
    return folded->front();
}

void Builder::append(Node node) {
    for (const std::string& result : node.results)
        m_producers[result] = m_graph.nodes.size();
    m_graph.nodes.push_back(std::move(node));
}

std::vector<std::string> Builder::appendCopy(Node node) {
    for (std::string& result : node.results) {
        if (result.empty())
            continue;
        const ValueType type = m_graph.typeOf(result);
        result = m_names.fresh(result);
        m_graph.types[result] = type;
    }
    node.name = node.results.size() == 1 ? node.results.front() : m_names.fresh(node.name);
    append(std::move(node));
    return m_graph.nodes.back().results;
}

std::optional<Values> Builder::fold(const Node& node, int64_t growthLimit) {
    int64_t growth = 0;
    std::string weight;
    for (const std::string& operand : node.operands()) {
        const Tensor* data = m_graph.findWeight(operand);
        if (data == nullptr)
            return std::nullopt;
        growth -= data->count();
        if (weight.empty())
            weight = weightBehind(operand);
    }
    for (const std::string& result : node.results) {
        if (result.empty() || !isStatic(m_graph.typeOf(result)))
            return std::nullopt;
        growth += elementCount(m_graph.typeOf(result).shape);
    }
    if (growth > growthLimit || !mayBecomeConstant(node))
        return std::nullopt;

    std::vector<Tensor> data;
    try {
        data = tensorsIn(libtorch::evaluate(
            node, [&](const std::string& name) -> Datum { return m_graph.weights.at(name); }));
    } catch (const Error&) {
        return std::nullopt; // The node stays, to be lowered or refused like any other.
    }
    const auto hasType = [&](const Tensor& tensor, const std::string& result) {
        const ValueType& type = m_graph.typeOf(result);
        return tensor.dtype() == type.dtype && tensor.shape() == type.shape;
    };
    if (!std::equal(data.begin(), data.end(), node.results.begin(), node.results.end(), hasType))
        return std::nullopt;
    Values constants;
    for (const Tensor& tensor : data)
        constants.push_back(constant(tensor, weight));
    return constants;
}

bool Builder::adoptName(const Value& value, const std::string& resultName) {
    if (value.name != m_newest || m_graph.nodes.empty() || m_graph.nodes.back().name != m_newest)
        return false;
    m_graph.nodes.back().name = resultName;
    m_graph.nodes.back().results = {resultName};
    m_graph.types[resultName] = ValueType(m_graph.typeOf(value.name));
    m_producers.erase(m_newest);
    m_producers[resultName] = m_graph.nodes.size() - 1;
    m_newest.clear();
    return true;
}

void Builder::truncate(size_t count) {
    while (m_graph.nodes.size() > count) {
        for (const std::string& result : m_graph.nodes.back().results)
            m_producers.erase(result);
        m_graph.nodes.pop_back();
    }
}

std::vector<NamedArgument> bindArguments(const std::string& op, const ArgumentList& arguments) {
    const libtorch::OperatorSchema* schema = libtorch::findSchema(op);
    require(schema != nullptr && arguments.size() <= schema->parameters.size(), "LibTorch has no {}", op);
    Node node{.op = op};
    for (size_t i = 0; i < arguments.size(); ++i)
        node.arguments.push_back(
            {schema->parameters[i].name, arguments[i], NamedArgument::Passing::Positional});
    libtorch::addDefaultArguments(node);
    return std::move(node.arguments);
}

Tensor convertTensor(const Tensor& tensor, DType dtype) {
    return tensor.dtype() == dtype ? tensor : applyTo(tensor, "aten._to_copy.default", dtype);
}

Tensor denseTensor(const Tensor& tensor) {
    return (tensor.isContiguous() ? tensor : applyTo(tensor, "aten.clone.default", MemoryFormat::Contiguous))
        .contiguous();
}

} // namespace fxsleuth::builtin
