#include "core/builtin/lowerings/tfl.h"

#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {
namespace {

/// What LiteRT's CPU kernels accept. A file that goes beyond this fails to load, or aborts the runtime.
struct Kernel {
    std::string_view names;
    /// Of the operand that holds the data, by their short names.
    std::string_view types;
    int64_t maxRank;
};

constexpr std::string_view kFloat = "f32";
constexpr std::string_view kNumbers = "f32 i32 i64";
constexpr std::string_view kMovable = "f32 i32 i64 i16 i8 u8 bool";
constexpr int64_t kAnyRank = 8;

const std::vector<Kernel> kKernels{
    {"ABS CEIL COS EXP FLOOR GELU HARD_SWISH LOG LOGISTIC RELU RELU6 RELU_N1_TO_1 ROUND RSQRT SIN SQRT TANH",
     kFloat, kAnyRank},
    {"SOFTMAX MEAN FULLY_CONNECTED", kFloat, kAnyRank},
    {"CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR POW", kFloat, 4},
    {"BATCH_MATMUL", kFloat, 5},
    {"DIV", kFloat, 5},
    {"ADD SUB MUL MAXIMUM MINIMUM", kNumbers, 5},
    {"EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", kNumbers, 4},
    {"NEG SUM REDUCE_MAX REDUCE_MIN CUMSUM", kNumbers, kAnyRank},
    {"ARG_MAX ARG_MIN", "f32 i32", kAnyRank},
    {"LOGICAL_AND LOGICAL_OR", "bool", 4},
    {"LOGICAL_NOT", "bool", kAnyRank},
    {"SELECT_V2", kMovable, 4},
    {"SLICE STRIDED_SLICE", kMovable, 5},
    {"PAD PADV2", kNumbers, 5},
    {"TRANSPOSE", kMovable, 6},
    {"BROADCAST_TO CONCATENATION GATHER", kMovable, kAnyRank},
    {"CAST RESHAPE", "f32 i32 i64 i16 i8 u8 bool f16 f64", kAnyRank},
    {"DEQUANTIZE", "f16", kAnyRank},
};

const Kernel& kernelNamed(std::string_view name) {
    static const auto kernels = [] {
        std::unordered_map<std::string_view, const Kernel*> byName;
        for (const Kernel& kernel : kKernels) {
            for (const std::string_view each : split(kernel.names, ' '))
                byName[each] = &kernel;
        }
        return byName;
    }();
    return *kernels.at(name);
}

void requireType(std::string_view name, DType dtype) {
    const std::string_view shortName = infoOf(dtype).shortName;
    require(std::ranges::count(split(kernelNamed(name).types, ' '), shortName) > 0,
            "LiteRT's {} does not take {}", name, nameOf(dtype));
}

/// Merges neighbouring axes along which the same operands broadcast. The shapes have one rank.
std::vector<Shape> mergeAxes(const std::vector<Shape>& shapes, const Shape& result) {
    std::vector<Shape> merged(shapes.size());
    for (size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] == 1)
            continue;
        bool continuesLast = !merged[0].empty();
        for (size_t i = 0; i < shapes.size() && continuesLast; ++i)
            continuesLast = (shapes[i][axis] == 1) == (merged[i].back() == 1);
        for (size_t i = 0; i < shapes.size(); ++i) {
            if (continuesLast)
                merged[i].back() *= shapes[i][axis];
            else
                merged[i].push_back(shapes[i][axis]);
        }
    }
    return merged;
}

} // namespace

Value op(std::string_view name, const Value& first, const ArgumentList& others, DType dtype,
         const Shape& shape, const Options& options) {
    // These two start with a condition and a shape.
    requireType(name, name == "SELECT_V2" || name == "TRANSPOSE_CONV" ? dtype : first.dtype);
    const int64_t maxRank = kernelNamed(name).maxRank;
    require(std::max(first.rank(), std::ssize(shape)) <= maxRank, "LiteRT's {} takes at most {} axes", name,
            maxRank);
    require(first.count() > 0 || name == "RESHAPE", "LiteRT's {} does not take an empty tensor", name);

    std::vector<NamedArgument> arguments{{"", first, NamedArgument::Passing::Positional}};
    for (const Argument& other : others)
        arguments.push_back({"", other, NamedArgument::Passing::Positional});
    for (const auto& [option, value] : options)
        arguments.push_back({option, value, NamedArgument::Passing::Keyword});
    return first.builder->add(fmt::format("tfl.{}", name), std::move(arguments), dtype, shape);
}

Value unary(std::string_view name, const Value& x, const Options& options) {
    return op(name, x, {}, x.dtype, x.shape, options);
}

Value elementwise(std::string_view name, Values operands, DType dtype) {
    Shape shape;
    for (const Value& operand : operands)
        shape = broadcastShapes(shape, operand.shape);
    const int64_t maxRank = kernelNamed(name).maxRank;
    Shape kernelShape = shape;
    if (std::ssize(shape) > maxRank) {
        std::vector<Shape> shapes;
        for (const Value& operand : operands)
            shapes.push_back(padToRank(operand.shape, shape.size()));
        shapes = mergeAxes(shapes, shape);
        const bool fits = std::ssize(shapes[0]) <= maxRank;
        kernelShape.clear();
        for (size_t i = 0; i < operands.size(); ++i) {
            operands[i] = fits ? reshape(operands[i], shapes[i])
                               : reshape(broadcast(operands[i], shape), {elementCount(shape)});
            kernelShape = broadcastShapes(kernelShape, operands[i].shape);
        }
    }
    return reshape(
        op(name, operands[0], ArgumentList(operands.begin() + 1, operands.end()), dtype, kernelShape), shape);
}

Value integers(Builder& builder, const Shape& values) {
    return builder.integers(values, DType::Int32);
}

Value cast(const Value& x, DType dtype) {
    if (x.dtype == dtype)
        return x;
    if (const Tensor* data = x.constant())
        return x.builder->constant(convertTensor(*data, dtype), x.builder->weightBehind(x.name));
    requireType("CAST", dtype);
    return op("CAST", x, {}, dtype, x.shape);
}

Value widen(const Value& x) {
    return isDiscrete(x.dtype) && sizeOf(x.dtype) < sizeof(int32_t) ? cast(x, DType::Int32) : x;
}

Value copy(const Value& x, const Shape& shape) {
    // Without a shape operand the result is a scalar; an empty operand would count as computed at run time.
    return op("RESHAPE", x, shape.empty() ? ArgumentList() : ArgumentList{integers(*x.builder, shape)},
              x.dtype, shape);
}

Value reshape(const Value& x, const Shape& shape) {
    if (x.shape == shape)
        return x;
    if (const Tensor* data = x.constant())
        return x.builder->constant(Tensor(x.dtype, shape, denseTensor(*data).storage()),
                                   x.builder->weightBehind(x.name));
    const Node* producer = x.builder->producerOf(x.name);
    if (producer != nullptr && producer->op == "tfl.RESHAPE")
        return reshape(x.builder->value(producer->arguments.front().value.toValueName()), shape);
    return copy(x, shape);
}

Value transpose(const Value& x, const Shape& order) {
    const Shape shape = permuted(x.shape, order);
    if (const Tensor* data = x.constant()) {
        return x.builder->constant(
            Tensor(x.dtype, shape, permuted(data->strides(), order), data->offset(), data->storage()),
            x.builder->weightBehind(x.name));
    }
    Shape longAxes;
    std::ranges::copy_if(order, std::back_inserter(longAxes),
                         [&](int64_t axis) { return x.shape[axis] != 1; });
    if (std::ranges::is_sorted(longAxes))
        return reshape(x, shape);
    return op("TRANSPOSE", x, {integers(*x.builder, order)}, x.dtype, shape);
}

Value broadcast(const Value& x, const Shape& shape) {
    if (x.count() == elementCount(shape))
        return reshape(x, shape);
    return op("BROADCAST_TO", x, {integers(*x.builder, shape)}, x.dtype, shape);
}

Value slice(const Value& x, const Shape& start, const Shape& shape) {
    if (shape == x.shape)
        return x;
    return op("SLICE", x, {integers(*x.builder, start), integers(*x.builder, shape)}, x.dtype, shape);
}

Value pad(const Value& x, const Shape& before, const Shape& after, const Argument& number) {
    Shape shape = x.shape;
    Shape amounts;
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
        shape[axis] += before.at(axis) + after.at(axis);
        amounts.push_back(before[axis]);
        amounts.push_back(after[axis]);
    }
    if (shape == x.shape)
        return x;
    const Value wide = widen(x);
    ArgumentList operands{reshape(integers(*x.builder, amounts), {x.rank(), 2})};
    const bool padsWithZero = number.toDouble() == 0;
    if (!padsWithZero)
        operands.emplace_back(widen(x.builder->scalar(number, x.dtype)));
    return cast(op(padsWithZero ? "PAD" : "PADV2", wide, operands, wide.dtype, shape), x.dtype);
}

} // namespace fxsleuth::builtin::tfl
