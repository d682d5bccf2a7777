#pragma once

#include "core/builtin/require.h"
#include "core/builtin/size.h"
#include "core/graph/name_pool.h"

#include <utility>

namespace fxsleuth::builtin {

class Builder;

/// A tensor in the graph being built. It converts to an Argument.
struct Value : ValueRef {
    Builder* builder = nullptr;
    DType dtype = DType::Float32;
    Sizes shape;

    int64_t rank() const { return std::ssize(shape); }
    Size count() const { return product(shape); }
    /// Resolves a negative dimension. As in torch, a scalar has the axis 0, of size 1.
    int64_t axis(int64_t dim) const;
    Size size(int64_t dim) const;
    /// Null unless it is known at conversion time.
    const Tensor* constant() const;
};

/// What stands for each of a node's results.
struct Values : std::vector<Value> {
    using vector::vector;
    Values(Value single) : vector{std::move(single)} {}
};

/// Rebuilds a graph's nodes in order. Each new node inherits the origins of the node that it replaces.
class Builder {
public:
    /// Appends to the graph's nodes; `names` holds every name that the graph has had.
    Builder(Graph& graph, NamePool names);

    const Graph& graph() const { return m_graph; }
    void setSource(const Node& node);

    Value value(const std::string& name);
    /// Null for an input. Valid until the next node is added.
    const Node* producerOf(const std::string& value) const;

    /// `weight` is the attribute of the model that the data derives from, if any.
    Value constant(const Tensor& data, const std::string& weight = {});
    /// The number may be one that is known only at run time.
    Value scalar(const Argument& number, DType dtype);
    /// A vector of int64 or int32.
    Value integers(const Shape& values, DType dtype = DType::Int64);
    void setQuantisation(const Value& value, QuantisationGrid grid);
    std::string weightBehind(const std::string& value) const;

    /// An integer argument, which may be known only at run time.
    Size size(const Argument& argument) const;
    /// The reverse. For a dynamic size, it adds the nodes that compute it.
    Argument number(const Size& size);
    Argument numbers(const Sizes& sizes);
    /// What `compute` gave when it was first asked for this key, unless that node has been removed again.
    std::string remember(const std::string& key, const std::function<std::string()>& compute);

    /// Adds a node with any number of results, and returns their names.
    std::vector<std::string> add(const std::string& op, std::vector<NamedArgument> arguments,
                                 std::vector<ValueType> types);
    /// Adds a node with one result.
    Value add(const std::string& op, std::vector<NamedArgument> arguments, DType dtype, const Sizes& shape);
    /// Adds an ATen call from its leading arguments, or folds it if they are constant.
    Value call(const std::string& op, const ArgumentList& arguments, DType dtype, const Sizes& shape);
    /// Adds a node as it is; its results already have types.
    void append(Node node);
    /// Adds a copy of the node under new names, and returns them.
    std::vector<std::string> appendCopy(Node node);

    /// Computes a node with constant operands, unless that would add more than `growthLimit` elements.
    std::optional<Values> fold(const Node& node, int64_t growthLimit = kUsualGrowthLimit);

    /// Gives the source's name to the newest node, if that came from it and defines `value`.
    bool adoptName(const Value& value, const std::string& resultName);
    /// Removes the nodes after the first `count`.
    void truncate(size_t count);

    static constexpr int64_t kUsualGrowthLimit = 1 << 18;

private:
    Graph& m_graph;
    NamePool m_names;
    const Node* m_source = nullptr;
    std::string m_newest;
    std::unordered_map<std::string, size_t> m_producers;
    std::unordered_map<std::string, std::string> m_weightsBehind;
    std::unordered_map<std::string, std::string> m_remembered;
};

/// Names an ATen operator's leading arguments, and adds the defaults of the others.
std::vector<NamedArgument> bindArguments(const std::string& op, const ArgumentList& arguments);

/// LibTorch's conversion of a constant to another element type.
Tensor convertTensor(const Tensor& tensor, DType dtype);
/// Tensor::contiguous, with LibTorch's faster copy.
Tensor denseTensor(const Tensor& tensor);

} // namespace fxsleuth::builtin
