#include "core/builtin/tfl/tfl.h"

#include "core/builtin/rules.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {
namespace {

const Kernel& kernelNamed(std::string_view name) {
    const Kernel* kernel = findKernel(name);
    if (kernel == nullptr)
        throw std::logic_error(fmt::format("{} has no row in a table of kernels", name));
    return *kernel;
}

/// Declines unless the kernel can take the operands and give a result of that rank.
void checkOperands(std::string_view name, Builder& builder, const ArgumentList& operands, int64_t rank) {
    const Kernel& kernel = kernelNamed(name);
    const Value data = builder.value(operands.at(kernel.operand).toValueName());
    require(takes(name, data.dtype), "LiteRT's {} does not take {}", name, nameOf(data.dtype));
    require(std::max(data.rank(), rank) <= kernel.maxRank, "LiteRT's {} takes at most {} axes", name,
            kernel.maxRank);
    require(data.count() != 0 || name == "RESHAPE", "LiteRT's {} does not take an empty tensor", name);
}

std::vector<NamedArgument> argumentsOf(const ArgumentList& operands, const Options& options) {
    std::vector<NamedArgument> arguments;
    for (const Argument& operand : operands)
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    for (const auto& [option, value] : options)
        arguments.push_back({option, value, NamedArgument::Passing::Keyword});
    return arguments;
}

ArgumentList joined(const Value& first, ArgumentList others) {
    others.insert(others.begin(), first);
    return others;
}

} // namespace

bool takes(std::string_view name, DType dtype) {
    return std::ranges::count(split(kernelNamed(name).types, ' '), infoOf(dtype).shortName) > 0;
}

int64_t maxRank(std::string_view name) {
    return kernelNamed(name).maxRank;
}

Value op(std::string_view name, const Value& first, const ArgumentList& others, DType dtype,
         const Sizes& shape, const Options& options) {
    const ArgumentList operands = joined(first, others);
    checkOperands(name, *first.builder, operands, std::ssize(shape));
    return first.builder->add(fmt::format("tfl.{}", name), argumentsOf(operands, options), dtype, shape);
}

Values op(std::string_view name, const Value& first, const ArgumentList& others,
          const std::vector<std::pair<DType, Sizes>>& results, const Options& options) {
    Builder& builder = *first.builder;
    const ArgumentList operands = joined(first, others);
    std::vector<ValueType> types;
    for (const auto& [dtype, shape] : results) {
        checkOperands(name, builder, operands, std::ssize(shape));
        types.push_back(tensorType(dtype, shape));
    }
    Values values;
    for (const std::string& result :
         builder.add(fmt::format("tfl.{}", name), argumentsOf(operands, options), types))
        values.push_back(builder.value(result));
    return values;
}

Value unary(std::string_view name, const Value& x, const Options& options) {
    return op(name, x, {}, x.dtype, x.shape, options);
}

Value copy(const Value& x, const Sizes& shape) {
    // Without a shape operand the result is a scalar; an empty operand would count as computed at run time.
    if (shape.empty())
        return op("RESHAPE", x, {}, x.dtype, shape);
    // LiteRT can work out one size by itself, and the shape is then a constant.
    Sizes written = shape;
    if (std::ranges::count(shape, false, &Size::isFixed) == 1 && product(shape) != 0)
        *std::ranges::find(written, false, &Size::isFixed) = -1;
    return op("RESHAPE", x, {integers(*x.builder, written)}, x.dtype, shape);
}

Value reshape(const Value& x, const Sizes& shape) {
    if (x.shape == shape)
        return x;
    if (const Tensor* data = x.constant(); data != nullptr && shape.isFixed())
        return x.builder->constant(Tensor(x.dtype, shape, denseTensor(*data).storage()),
                                   x.builder->weightBehind(x.name));
    const Node* producer = x.builder->producerOf(x.name);
    if (producer != nullptr && producer->op == "tfl.RESHAPE")
        return reshape(x.builder->value(producer->arguments.front().value.toValueName()), shape);
    return copy(x, shape);
}

} // namespace fxsleuth::builtin::tfl
