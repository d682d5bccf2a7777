#include "core/builtin/numbers.h"

#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/size_evaluator.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using Kind = ValueType::Kind;

class PythonSizes final : public SizeEvaluator {
public:
    explicit PythonSizes(Builder& builder) : SizeEvaluator(builder, "python") {}

private:
    std::string readAxis(const Value& tensor, int64_t axis, const Size& result) override {
        return add("aten.sym_size.int", {{"self", tensor}, {"dim", axis}}, result);
    }

    std::string readNumber(const std::string& number) override { return number; }

    std::string apply(Operation operation, const Argument& first, const Argument& second,
                      const Size& result) override {
        static constexpr std::array kNames{"_operator.add", "_operator.mul", "_operator.floordiv",
                                           "torch.sym_max"};
        return add(kNames.at(static_cast<size_t>(operation)), {{"a", first}, {"b", second}}, result);
    }

    std::string add(const std::string& op, std::vector<NamedArgument> arguments, const Size& result) {
        ValueType type{.kind = Kind::Int,
                       .symbolic =
                           std::make_shared<const SymbolicType>(SymbolicType{.value = result.toSymPy()})};
        if (result.example())
            type.example = *result.example();
        return builder().add(op, std::move(arguments), {type}).front();
    }
};

/// A shape fits in 32 bits, but a number that follows from sizes, such as the square of a count, need not.
class WideSizes final : public SizeEvaluator {
public:
    explicit WideSizes(Builder& builder) : SizeEvaluator(builder, "int64") {}

private:
    std::string readAxis(const Value& /*tensor*/, int64_t /*axis*/, const Size& result) override {
        return asTensor(builder().number(result));
    }

    std::string readNumber(const std::string& number) override {
        const std::optional<Value> tensor = tensorBehind(builder(), number);
        return tensor ? aten::cast(aten::reshape(*tensor, {}), DType::Int64).name
                      : asTensor(ValueRef{number});
    }

    std::string apply(Operation operation, const Argument& first, const Argument& second,
                      const Size& /*result*/) override {
        const Value x = aten::operand(builder(), first, DType::Int64);
        switch (operation) {
        case Operation::Add: return (x + second).name;
        case Operation::Multiply: return (x * second).name;
        case Operation::FloorDivide: return aten::floorDivide(x, second).name;
        case Operation::Maximum: break;
        }
        return aten::maximum(x, second).name;
    }

    std::string asTensor(const Argument& size) const {
        return builder().call("aten.scalar_tensor.default", {size, DType::Int64}, DType::Int64, {}).name;
    }
};

bool isReal(const Builder& builder, const Argument& number) {
    const auto* value = number.as<ValueRef>();
    return value != nullptr ? builder.graph().typeOf(value->name).kind == Kind::Float
                            : number.as<double>() != nullptr;
}

/// Python's reals have 64 bits and ours 32, so nothing here may round or compare one.
Value repeatOnTensors(Builder& builder, const Node& node, Kind kind) {
    constexpr const char* kRefusal = "it uses a number that LiteRT cannot compute";
    const std::string_view name = std::string_view(node.op).substr(node.op.find('.') + 1);
    const bool hasReals = std::ranges::any_of(
        node.arguments, [&](const NamedArgument& argument) { return isReal(builder, argument.value); });
    require(!node.arguments.empty() && (kind == Kind::Float || !hasReals), kRefusal);
    const auto operand = [&](size_t position, DType dtype) {
        return builder.scalar(node.arguments.at(position).value, dtype);
    };

    Value x = operand(0, kind == Kind::Float ? DType::Float32 : DType::Int64);
    if (name == "sym_float" || name == "pos")
        return x;
    if (name == "neg" || name == "abs")
        return aten::unary(name, x);
    if (name == "_sym_sqrt")
        return aten::unary("sqrt", x);
    if (name == "sym_not")
        return aten::compare("eq", x, 0);
    require(node.arguments.size() == 2, kRefusal);
    const Value y = operand(1, x.dtype);
    if (name == "eq" || name == "ne" || name == "lt" || name == "le" || name == "gt" || name == "ge")
        return aten::compare(name, x, y);

    static const std::map<std::string_view, std::string_view> kArithmetic{
        {"add", "add.Tensor"},         {"sub", "sub.Tensor"},        {"mul", "mul.Tensor"},
        {"truediv", "div.Tensor"},     {"pow", "pow.Tensor_Tensor"}, {"sym_max", "maximum.default"},
        {"sym_min", "minimum.default"}};
    if (kind == Kind::Bool && (name == "and_" || name == "or_"))
        return aten::binary(name == "or_" ? "maximum.default" : "minimum.default", x, y);
    const auto found = kArithmetic.find(name);
    require(found != kArithmetic.end(), kRefusal);
    return aten::binary(found->second, x, y);
}

} // namespace

bool computesNumbers(const Graph& graph, const Node& node) {
    const auto isIn = [&](const char* space) { return node.op.starts_with(space); };
    const auto isNumber = [&](const std::string& result) {
        return !result.empty() && !graph.typeOf(result).isTensor() &&
               graph.typeOf(result).kind != Kind::Object;
    };
    const auto spaces = {"aten.", "_operator.", "torch.sym_", "torch._sym_", "math."};
    return !node.results.empty() && std::ranges::all_of(node.results, isNumber) &&
           std::ranges::any_of(spaces, isIn);
}

std::optional<Value> tensorBehind(Builder& builder, const std::string& number) {
    const Node* producer = builder.producerOf(number);
    if (producer == nullptr ||
        (producer->op != "aten.item.default" && producer->op != "aten._local_scalar_dense.default"))
        return std::nullopt;
    return builder.value(producer->argument("self").toValueName());
}

Argument computeSize(Builder& builder, const Size& size) {
    return PythonSizes(builder).evaluate(size);
}

Value numberAsTensor(Builder& builder, const std::string& number, DType dtype) {
    if (const std::optional<Value> tensor = tensorBehind(builder, number))
        return aten::cast(aten::reshape(*tensor, {}), dtype);
    const ValueType& type = builder.graph().typeOf(number);
    const Kind kind = type.kind;
    const Node* producer = builder.producerOf(number);
    if (kind == Kind::Int && type.symbolic)
        return aten::operand(builder, WideSizes(builder).evaluate(builder.size(ValueRef{number})), dtype);
    require(producer != nullptr, "it uses a number that is known only at run time");
    // The nodes that this adds would move the producer.
    return aten::cast(repeatOnTensors(builder, Node(*producer), kind), dtype);
}

} // namespace fxsleuth::builtin
