#pragma once

#include "core/graph/name_pool.h"
#include "core/support/error.h"

#include <utility>

namespace fxsleuth::builtin {

class Builder;

/// Declines the node being rewritten unless the condition holds. The reason is part of a failure's
/// signature, so it names no shapes.
template <typename... Args>
void require(bool condition, fmt::format_string<Args...> reason, Args&&... args) {
    if (!condition)
        throw Error(reason, std::forward<Args>(args)...);
}

/// A tensor in the graph being built. It converts to an Argument.
struct Value : ValueRef {
    Builder* builder = nullptr;
    DType dtype = DType::Float32;
    Shape shape;

    int64_t rank() const { return std::ssize(shape); }
    int64_t count() const { return elementCount(shape); }
    /// Resolves a negative dimension. As in torch, a scalar has the axis 0, of size 1.
    int64_t axis(int64_t dim) const;
    int64_t size(int64_t dim) const;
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
    Value scalar(const Argument& number, DType dtype);
    /// A vector of int64 or int32.
    Value integers(const Shape& values, DType dtype = DType::Int64);
    std::string weightBehind(const std::string& value) const;

    /// Adds a node with one result.
    Value add(const std::string& op, std::vector<NamedArgument> arguments, DType dtype, Shape shape);
    /// Adds an ATen call from its leading arguments, or folds it if they are constant.
    Value call(const std::string& op, const ArgumentList& arguments, DType dtype, Shape shape);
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
};

/// Names an ATen operator's leading arguments, and adds the defaults of the others.
std::vector<NamedArgument> bindArguments(const std::string& op, const ArgumentList& arguments);

/// LibTorch's conversion of a constant to another element type.
Tensor convertTensor(const Tensor& tensor, DType dtype);
/// Tensor::contiguous, with LibTorch's faster copy.
Tensor denseTensor(const Tensor& tensor);

} // namespace fxsleuth::builtin
