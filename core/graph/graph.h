#pragma once

#include "core/graph/argument.h"

#include <map>
#include <unordered_map>

namespace fxsleuth {

/// In a shape: a size that is known only once the graph has run.
inline constexpr int64_t kUnknownSize = -1;

/// The parts of a type that depend on symbols, as SymPy text. An empty string stands for a fixed number.
struct SymbolicType {
    std::vector<std::string> sizes;   ///< Empty, or one for each axis.
    std::vector<std::string> strides; ///< Likewise.
    std::string offset;
    std::string value; ///< Of a symbolic number.
};

/// An integer q stands for the real number (q - zero point) * scale.
struct QuantisationGrid {
    /// One of each for the whole tensor, or for each position along `axis`.
    std::vector<float> scales;
    std::vector<int64_t> zeroPoints;
    int64_t axis = 0;
};

struct ValueType {
    enum class Kind : uint8_t { Tensor, Int, Float, Bool, Object };

    Kind kind = Kind::Tensor;
    DType dtype = DType::Float32;
    Shape shape;   ///< The sizes for the example inputs, or kUnknownSize.
    Shape strides; ///< Empty means row-major.
    int64_t offset = 0;
    bool requiresGrad = false;
    Layout layout = Layout::Strided;
    std::shared_ptr<const SymbolicType> symbolic; ///< Null if nothing is.
    /// Only in LiteRT's IR; a program has operators for this instead.
    std::shared_ptr<const QuantisationGrid> quantisation;
    Datum example; ///< A symbolic number's value for the example inputs, if known.
    std::string objectClass;
    UnknownFields unknownFields;

    static ValueType tensor(DType dtype, Shape shape) { return {.dtype = dtype, .shape = std::move(shape)}; }
    static ValueType of(const Tensor& tensor);
    bool isTensor() const { return kind == Kind::Tensor; }
};

/// What torch recorded about a node: "stack_trace", "nn_module_stack" and so on. See source_info.h.
using Metadata = std::map<std::string, std::string, std::less<>>;

struct Node {
    /// Unique among the graph's nodes. A node with one result is named after it.
    std::string name;
    /// "aten.add.Tensor", "higher_order.cond", "_operator.mul", "tfl.CONV_2D".
    std::string op;
    /// A .pt2 leaves out arguments that have their default value.
    std::vector<NamedArgument> arguments;
    /// The values that it defines, flat. An empty name stands for a result that is None.
    std::vector<std::string> results;
    /// Empty, unless the operator returns a list: then, for each return, its length or kSingleResult.
    std::vector<int> resultGroups;
    /// For a control-flow operator with one result: whether it returns that bare, not in a tuple.
    std::optional<bool> returnsBareResult;
    /// The nodes of the user's program that this one came from. Empty in that program itself.
    std::vector<std::string> origins;
    std::shared_ptr<const Metadata> metadata;
    UnknownFields unknownFields;

    static constexpr int kSingleResult = -1;

    /// Null if the call leaves it out.
    const Argument* findArgument(std::string_view argumentName) const;
    /// Throws Error if the call leaves it out.
    const Argument& argument(std::string_view argumentName) const;
    /// The values that it reads, in order, each once.
    std::vector<std::string> operands() const;
    void replaceOperands(const std::function<Argument(const std::string& name)>& replacement);
};

enum class InputKind { User, Parameter, Buffer, Constant, Object, Token };

struct Input {
    InputKind kind = InputKind::User;
    std::string name;
    /// The attribute that holds a weight: "layer1.0.conv1.weight".
    std::string target;
    bool isPersistent = true;
    /// Set for a user input that export fixed to one Python value. No node refers to such an input.
    std::optional<Argument> literal;

    bool isWeight() const {
        return kind == InputKind::Parameter || kind == InputKind::Buffer || kind == InputKind::Constant;
    }
};

enum class OutputKind {
    User,
    Loss,
    BufferMutation,
    ParameterMutation,
    InputMutation,
    ParameterGradient,
    InputGradient,
    Token,
};

struct Output {
    OutputKind kind = OutputKind::User;
    Argument value;
    /// The weight's attribute, or the user input's name, that a mutation or a gradient belongs to.
    std::string target;

    bool isForUser() const { return kind == OutputKind::User || kind == OutputKind::Loss; }
};

/// Nodes and values: an exported program, a converter's stage or an artifact. Values go by name, and the
/// signature is part of the inputs and outputs, so that no edit can leave it stale.
struct Graph {
    std::vector<Input> inputs;
    std::vector<Node> nodes; ///< In the order in which they run.
    std::vector<Output> outputs;
    std::unordered_map<std::string, ValueType> types;
    /// The data of weight inputs, by input name. One that is missing was not saved.
    std::unordered_map<std::string, Tensor> weights;
    /// For a subgraph with one output: whether it returns that bare, not in a tuple.
    bool returnsBareResult = false;
    UnknownFields unknownFields;

    /// Throws Error for an unknown value.
    const ValueType& typeOf(const std::string& value) const;
    /// Null unless the value is a weight with data.
    const Tensor* findWeight(const std::string& value) const;
    /// Adds a constant-tensor input before the user inputs.
    void addConstant(const std::string& name, const Tensor& data);
    /// In the order of the flat example inputs, literals included.
    std::vector<const Input*> userInputs() const;
};

/// Throws Error unless every value is typed, defined once and defined before its uses, in subgraphs too.
void validate(const Graph& graph);

std::string_view nameOf(InputKind kind);
std::string_view nameOf(OutputKind kind);

/// "add" for "aten.add.Tensor", "CONV_2D" for "tfl.CONV_2D".
std::string_view shortOperatorName(std::string_view op);

} // namespace fxsleuth
