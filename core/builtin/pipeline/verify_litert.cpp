#include "core/builtin/file/schema.h"
#include "core/builtin/pipeline/verifier.h"
#include "core/builtin/require.h"
#include "core/builtin/shapes.h"
#include "core/graph/print.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using Types = std::vector<const ValueType*>;

/// An operator's types, with the sizes of the example. An optional operand that is left out is null.
struct Operation {
    const Graph& graph;
    const Node& node;
    Types operands;
    Types results;

    const ValueType& operand(size_t position) const {
        require(position < operands.size() && operands[position] != nullptr, "it lacks its operand {}",
                position);
        return *operands[position];
    }
    const ValueType& result() const {
        require(results.size() == 1, "it must have one result");
        return *results.front();
    }
    const Tensor* constant(size_t position) const {
        operand(position);
        return graph.findWeight(node.arguments[position].value.toValueName());
    }
};

bool agree(int64_t first, int64_t second) {
    return first == second || first == kUnknownSize || second == kUnknownSize;
}

bool isKnown(const Shape& shape) {
    return std::ranges::count(shape, kUnknownSize) == 0;
}

void requireShape(const Operation& operation, const Shape& shape) {
    if (!std::ranges::equal(operation.result().shape, shape, agree))
        throw Error("its operands give {}, but its result is {}", formatShape(shape),
                    formatType(operation.result()));
}

void requireOneType(const ValueType& first, const ValueType& second) {
    require(first.dtype == second.dtype, "it mixes {} and {}", nameOf(first.dtype), nameOf(second.dtype));
}

void checkBroadcast(const Operation& operation) {
    Shape shape;
    for (size_t i = 0; i < operation.operands.size(); ++i) {
        if (!isKnown(operation.operand(i).shape))
            return;
        shape = broadcastShapes(shape, operation.operand(i).shape);
    }
    requireShape(operation, shape);
}

void checkComparison(const Operation& operation) {
    requireOneType(operation.operand(0), operation.operand(1));
    require(operation.result().dtype == DType::Bool, "its result is no boolean");
    checkBroadcast(operation);
}

void checkArithmetic(const Operation& operation) {
    for (size_t i = 0; i < operation.operands.size(); ++i)
        requireOneType(operation.operand(i), operation.result());
    checkBroadcast(operation);
}

void checkSelect(const Operation& operation) {
    require(operation.operand(0).dtype == DType::Bool, "its condition is no boolean");
    requireOneType(operation.operand(1), operation.result());
    requireOneType(operation.operand(2), operation.result());
    checkBroadcast(operation);
}

void checkReshape(const Operation& operation) {
    const ValueType& from = operation.operand(0);
    const ValueType& to = operation.result();
    requireOneType(from, to);
    require(!isKnown(from.shape) || !isKnown(to.shape) || elementCount(from.shape) == elementCount(to.shape),
            "it changes the number of elements");
}

void checkTranspose(const Operation& operation) {
    const ValueType& from = operation.operand(0);
    requireOneType(from, operation.result());
    if (const Tensor* order = operation.constant(1)) {
        require(std::ranges::is_permutation(order->toInts(), firstIntegers(std::ssize(from.shape))),
                "its order is no permutation of its axes");
        requireShape(operation, permuted(from.shape, order->toInts()));
    }
}

void checkConcatenation(const Operation& operation) {
    Shape shape = operation.operand(0).shape;
    const Argument* given = operation.node.findArgument("axis");
    int64_t axis = given != nullptr ? given->toInt() : 0;
    axis += axis < 0 ? std::ssize(shape) : 0;
    require(axis >= 0 && axis < std::ssize(shape), "its axis is out of range");
    int64_t total = 0;
    for (size_t i = 0; i < operation.operands.size(); ++i) {
        requireOneType(operation.operand(i), operation.result());
        shape = operation.operand(i).shape;
        require(shape.size() == operation.result().shape.size(), "its operands differ in rank");
        const int64_t size = std::exchange(shape[axis], kUnknownSize);
        total = total == kUnknownSize || size == kUnknownSize ? kUnknownSize : total + size;
        requireShape(operation, shape);
    }
    shape[axis] = total;
    requireShape(operation, shape);
}

/// For a filter whose output channels come first, and whose input channels come last.
void checkFilter(const Operation& operation) {
    const Shape& input = operation.operand(0).shape;
    const Shape& filter = operation.operand(1).shape;
    const Shape& output = operation.result().shape;
    require(!input.empty() && !filter.empty() && !output.empty(), "an operand or its result has no axes");
    require(agree(filter.front(), output.back()), "its filter and its result differ in channels");
    require(!isKnown(input) || filter.back() <= 0 || elementCount(input) % filter.back() == 0,
            "its input and its filter differ in channels");
}

void requireSameTypes(std::span<const ValueType* const> outer, const Types& inner, const char* what) {
    const auto isSame = [](const ValueType* first, const ValueType* second) {
        return first != nullptr && first->dtype == second->dtype &&
               std::ranges::equal(first->shape, second->shape, agree);
    };
    require(std::ranges::equal(outer, inner, isSame), "its {} do not match its body's", what);
}

void checkCall(const Operation& operation) {
    const ValueType truth = ValueType::tensor(DType::Bool, {});
    const bool isBranch = operation.node.op == "tfl.IF";
    require(!isBranch || operation.operand(0).dtype == DType::Bool, "its condition is no boolean");
    for (const NamedArgument& option : operation.node.arguments) {
        const auto* callee = option.value.as<Subgraph>();
        if (callee == nullptr)
            continue;
        const Graph& body = *callee->graph;
        Types inputs;
        Types outputs;
        for (const Input* input : body.userInputs())
            inputs.push_back(&body.typeOf(input->name));
        for (const Output& output : body.outputs)
            outputs.push_back(&body.typeOf(output.value.toValueName()));
        requireSameTypes(std::span(operation.operands).subspan(isBranch ? 1 : 0), inputs, "operands");
        requireSameTypes(option.name == "cond_subgraph_index" ? Types{&truth} : operation.results, outputs,
                         "results");
    }
}

using Check = void (*)(const Operation&);

Check findCheck(std::string_view name) {
    static const auto kChecks = [] {
        std::unordered_map<std::string_view, Check> checks;
        for (const auto& [names, check] : std::initializer_list<std::pair<std::string_view, Check>>{
                 {"ADD SUB MUL DIV POW MAXIMUM MINIMUM FLOOR_DIV FLOOR_MOD SQUARED_DIFFERENCE ATAN2 "
                  "BITWISE_XOR "
                  "RIGHT_SHIFT LOGICAL_AND LOGICAL_OR LOGICAL_NOT ABS NEG SIGN EXP LOG SIN COS SQRT RSQRT "
                  "SQUARE TANH "
                  "LOGISTIC FLOOR CEIL ROUND RELU RELU6 ELU GELU HARD_SWISH LEAKY_RELU PRELU",
                  checkArithmetic},
                 {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", checkComparison},
                 {"CAST QUANTIZE DEQUANTIZE SOFTMAX LOG_SOFTMAX", checkBroadcast},
                 {"SELECT_V2", checkSelect},
                 {"RESHAPE", checkReshape},
                 {"TRANSPOSE", checkTranspose},
                 {"CONCATENATION", checkConcatenation},
                 {"CONV_2D FULLY_CONNECTED", checkFilter},
                 {"IF WHILE STABLEHLO_COMPOSITE", checkCall}}) {
            for (const std::string_view item : split(names, ' '))
                checks[item] = check;
        }
        return checks;
    }();
    const auto found = kChecks.find(name);
    return found == kChecks.end() ? nullptr : found->second;
}

} // namespace

void verifyLiteRtOperator(const Graph& graph, const Node& node) {
    const std::string_view name = shortOperatorName(node.op);
    require(findEnumerator("BuiltinOperator", name) != nullptr, "LiteRT has no operator {}", name);
    Operation operation{graph, node};
    for (const NamedArgument& argument : node.arguments) {
        if (argument.name.empty())
            operation.operands.push_back(
                argument.value.isNone() ? nullptr : &graph.typeOf(argument.value.toValueName()));
    }
    for (const std::string& result : node.results)
        operation.results.push_back(&graph.typeOf(result));
    for (const Types* types : {&operation.operands, &operation.results}) {
        for (const ValueType* type : *types) {
            require(type == nullptr || type->isTensor() || type->objectClass == "resource",
                    "it takes or gives a number that is no tensor");
        }
    }
    if (const Check check = findCheck(name))
        check(operation);
}

} // namespace fxsleuth::builtin
