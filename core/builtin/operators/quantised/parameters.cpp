#include "core/builtin/operators/quantised/parameters.h"

#include "core/builtin/aten.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// A scale that is chosen at run time is float64 in name only.
Value asFloat(const Value& x) {
    const Node* producer = x.builder->producerOf(x.name);
    if (x.dtype == DType::Float64 && producer != nullptr && producer->op == "aten._to_copy.default")
        return cast(x.builder->value(producer->argument("self").toValueName()), DType::Float32);
    return cast(x, DType::Float32);
}

} // namespace

Parameters::Parameters(const Call& call)
    : m_call(call), m_shape(call.input().shape), m_scale(read("scale", "scales")),
      m_zeroPoint(read("zero_point", "zero_points")) {
    const Value x = call.input();
    const auto spread = [&](const auto& shapeFor) {
        for (Value* value : {&m_scale, &m_zeroPoint})
            *value = reshape(*value, value->count() == 1 ? Sizes() : Sizes(shapeFor(*value)));
    };
    if (call.has("group_size")) {
        const Size size = smaller(call.size("group_size"), x.size(-1));
        require(size > 0 && x.size(-1) % size == 0, "its rows do not divide into groups");
        m_shape = {x.count() / size, size};
        m_isByRow = true;
        spread([](const Value& value) { return Sizes{value.count(), 1}; });
    } else if (call.node.op.find("per_token") != std::string::npos) {
        m_isByRow = true;
    } else {
        spread([&](const Value& value) {
            return vectorShape(x.rank(), x.axis(call.integer("axis")), value.count());
        });
        findGrid();
    }
}

Value Parameters::read(std::string_view single, std::string_view several) const {
    Builder& builder = m_call.builder;
    if (!m_call.has(single) && !m_call.has(several))
        return builder.scalar(0, DType::Int64);
    const Argument& given = m_call[m_call.has(single) ? single : several];
    if (given.as<ValueRef>() == nullptr)
        return builder.scalar(given, DType::Float64);
    const Value value = builder.value(given.toValueName());
    return value.constant() != nullptr ? value : asFloat(value);
}

void Parameters::findGrid() {
    if (m_scale.constant() == nullptr || m_zeroPoint.constant() == nullptr)
        return;
    const std::vector<double> scales = m_scale.constant()->toDoubles();
    std::vector<double> zeroPoints = m_zeroPoint.constant()->toDoubles();
    if (zeroPoints.size() == 1)
        zeroPoints.resize(scales.size(), zeroPoints.front());
    const auto isScale = [](double scale) { return scale > 1e-30 && scale < 1e30; };
    const auto isZeroPoint = [](double zero) {
        return std::abs(zero) <= UINT16_MAX && zero == std::floor(zero);
    };
    if (scales.empty() || scales.size() != zeroPoints.size() || !std::ranges::all_of(scales, isScale) ||
        !std::ranges::all_of(zeroPoints, isZeroPoint))
        return;
    const int64_t axis = scales.size() == 1 ? 0 : m_call.input().axis(m_call.integer("axis"));
    require(scales.size() == 1 || m_call.input().size(axis) == scales.size(),
            "it has not one scale for each channel");
    m_grid = {{scales.begin(), scales.end()}, {zeroPoints.begin(), zeroPoints.end()}, axis};
}

std::optional<std::pair<int64_t, int64_t>> Parameters::range() const {
    const auto limit = [&](std::string_view name) -> std::optional<int64_t> {
        if (m_call[name].as<ValueRef>() == nullptr)
            return m_call.integer(name);
        const Tensor* data = m_call.tensor(name).constant();
        return data != nullptr ? std::optional(data->toInts().at(0)) : std::nullopt;
    };
    const std::optional<int64_t> lowest = limit("quant_min");
    const std::optional<int64_t> highest = limit("quant_max");
    return lowest && highest ? std::optional(std::pair(*lowest, *highest)) : std::nullopt;
}

Value Parameters::toSteps(const Value& x) const {
    Builder& builder = *x.builder;
    const Value scaled =
        reshape(cast(x, DType::Float32), m_shape) * (builder.scalar(1, m_scale.dtype) / m_scale);
    const Value steps =
        m_isByRow ? unary("round", scaled + m_zeroPoint) : unary("round", scaled) + m_zeroPoint;
    const auto limit = [&](std::string_view name) {
        return reshape(operand(builder, m_call[name], DType::Float32), {});
    };
    return reshape(
        binary("minimum.default", binary("maximum.default", steps, limit("quant_min")), limit("quant_max")),
        x.shape);
}

Value Parameters::fromSteps(const Value& steps) const {
    return reshape((reshape(cast(steps, DType::Float32), m_shape) - m_zeroPoint) * m_scale, steps.shape);
}

} // namespace fxsleuth::builtin
