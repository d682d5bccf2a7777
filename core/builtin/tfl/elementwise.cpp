#include "core/builtin/tfl/tfl.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {
namespace {

/// Merges neighbouring axes along which the same operands broadcast. The shapes have one rank.
std::vector<Sizes> mergeAxes(const std::vector<Sizes>& shapes, const Sizes& result) {
    std::vector<Sizes> merged(shapes.size());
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

bool kernelBroadcasts(std::string_view name) {
    return name != "ATAN2" && !name.starts_with("STABLEHLO_");
}

} // namespace

Value elementwise(std::string_view name, Values operands, DType dtype) {
    Sizes shape;
    for (const Value& operand : operands)
        shape = broadcastShapes(shape, operand.shape);
    if (!kernelBroadcasts(name)) {
        for (Value& operand : operands)
            operand = broadcast(operand, shape);
    }
    const int64_t maxRank = tfl::maxRank(name);
    Sizes kernelShape = shape;
    if (std::ssize(shape) > maxRank) {
        std::vector<Sizes> shapes;
        for (const Value& operand : operands)
            shapes.push_back(padToRank(operand.shape, shape.size()));
        shapes = mergeAxes(shapes, shape);
        const bool fits = std::ssize(shapes[0]) <= maxRank;
        kernelShape.clear();
        for (size_t i = 0; i < operands.size(); ++i) {
            operands[i] = fits ? reshape(operands[i], shapes[i])
                               : reshape(broadcast(operands[i], shape), {product(shape)});
            kernelShape = broadcastShapes(kernelShape, operands[i].shape);
        }
    }
    return reshape(
        op(name, operands[0], ArgumentList(operands.begin() + 1, operands.end()), dtype, kernelShape), shape);
}

Value cast(const Value& x, DType dtype) {
    if (x.dtype == dtype)
        return x;
    if (const Tensor* data = x.constant())
        return x.builder->constant(convertTensor(*data, dtype), x.builder->weightBehind(x.name));
    require(takes("CAST", dtype), "LiteRT's CAST does not take {}", nameOf(dtype));
    return op("CAST", x, {}, dtype, x.shape);
}

Value widen(const Value& x) {
    if (x.dtype == DType::Float16 || x.dtype == DType::BFloat16)
        return cast(x, DType::Float32);
    return isDiscrete(x.dtype) && sizeOf(x.dtype) < sizeof(int32_t) ? cast(x, DType::Int32) : x;
}

} // namespace fxsleuth::builtin::tfl
