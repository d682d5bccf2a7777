// --precision int8-dynamic. A hybrid kernel has an int8 filter, and quantises its float input as it runs.
#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/weight_elements.h"
#include "core/builtin/tfl/grid.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace tfl;

/// The scales of a smaller weight take most of what its integers would save.
constexpr int64_t kFewestElements = 1024;

void roundRow(const std::byte* data, float inverseScale, std::span<int8_t> integers) {
    // A sum of this size has the nearest integer in its last bits.
    constexpr float kRounder = 0x1.8p23F;
    for (int64_t i = 0; i < std::ssize(integers); ++i)
        integers[i] =
            static_cast<int8_t>(std::bit_cast<int32_t>(elementAt<float>(data, i) * inverseScale + kRounder));
}

struct QuantisedWeight {
    Tensor integers;
    QuantisationGrid grid;
};

/// Symmetric, with a scale for each position along the axis. Empty if the weight is not finite.
std::optional<QuantisedWeight> quantiseChannels(const Tensor& weight, int64_t axis) {
    Shape order = firstIntegers(std::ssize(weight.shape()));
    std::swap(order[0], order[axis]);
    const auto swapped = [&](const Tensor& tensor) {
        return Tensor(tensor.dtype(), permuted(tensor.shape(), order), permuted(tensor.strides(), order),
                      tensor.offset(), tensor.storage());
    };
    const Tensor rows = denseTensor(swapped(weight));
    const int64_t channels = rows.shape()[0];
    const int64_t length = rows.count() / channels;
    std::vector<int8_t> integers(rows.count());
    QuantisationGrid grid{.zeroPoints = Shape(channels), .axis = channels > 1 ? axis : 0};
    for (int64_t channel = 0; channel < channels; ++channel) {
        const std::byte* row = rows.storage().data() + channel * length * sizeof(float);
        const float largest = largestMagnitude(row, length, NonFinite::Counts);
        if (!std::isfinite(largest))
            return std::nullopt;
        // The kernels refuse a scale that is zero or subnormal.
        grid.scales.push_back(std::max(largest / INT8_MAX, 1e-30F));
        roundRow(row, 1 / grid.scales.back(), std::span(integers).subspan(channel * length, length));
    }
    return QuantisedWeight{swapped(Tensor::of(rows.shape(), std::move(integers))), std::move(grid)};
}

/// Any other filter is dequantised once, when the model loads. LiteRT has a hybrid depthwise kernel, but
/// XNNPACK has none, and a network that keeps leaving the delegate is slower than in float.
bool hasHybridKernel(const Call& call) {
    return call.node.op == "tfl.FULLY_CONNECTED" ||
           (call.node.op == "tfl.CONV_2D" && call.input().size(3) == call.tensor(1).size(3));
}

class WeightQuantiser {
public:
    explicit WeightQuantiser(PassContext& context) : m_context(context) {}

    std::optional<Values> operator()(const Call& call) {
        if (call.node.op == "tfl.GATHER") {
            const bool isTable = call.input().rank() == 2 && (!call.has("axis") || call.integer("axis") == 0);
            const std::optional<Value> table = isTable ? quantise(call, call.input(), 0) : std::nullopt;
            return table ? std::optional<Values>(lookUpRows(call, *table)) : std::nullopt;
        }
        const std::optional<int64_t> axis = channelAxisOfFilter(call.node);
        const std::optional<Value> filter = axis ? quantise(call, call.tensor(1), *axis) : std::nullopt;
        if (!filter)
            return std::nullopt;
        std::vector<NamedArgument> arguments = call.node.arguments;
        arguments[1].value = hasHybridKernel(call) ? *filter : dequantise(*filter);
        if (call.node.op == "tfl.FULLY_CONNECTED")
            arguments.push_back({"asymmetric_quantize_inputs", true, NamedArgument::Passing::Keyword});
        return call.builder.add(call.node.op, std::move(arguments), call.dtype(), call.shape());
    }

private:
    std::optional<Value> quantise(const Call& call, const Value& weight, int64_t axis) {
        const Tensor* data = weight.constant();
        const std::string attribute = call.builder.weightBehind(weight.name);
        // A constant that comes from no weight may be a mask, or the matrix of an exact transform.
        if (data == nullptr || data->dtype() != DType::Float32 || data->count() < kFewestElements ||
            attribute.empty())
            return std::nullopt;
        const auto [entry, isNew] =
            m_known.try_emplace({data->trimmed().storage().data(), data->shape(), data->strides(), axis});
        if (!isNew)
            return entry->second;
        if (const std::optional<QuantisedWeight> result = quantiseChannels(*data, axis)) {
            entry->second = quantisedConstant(call.builder, result->integers, result->grid, attribute);
        } else {
            m_context.warn(
                printable(fmt::format("the weight {} of node {} is not finite, so it stays float32",
                                      attribute, fmt::join(call.node.origins, ", "))));
        }
        return entry->second;
    }

    PassContext& m_context;
    /// Tied weights are the same view of the same memory.
    std::map<std::tuple<const std::byte*, Shape, Shape, int64_t>, std::optional<Value>> m_known;
};

} // namespace

bool quantiseWeights(Graph& graph, PassContext& context) {
    if (context.settings.precision != Precision::Int8Dynamic)
        return false;
    const bool hasChanged = rewrite(graph, WeightQuantiser(context));
    removeDeadCode(graph, context);
    return hasChanged;
}

} // namespace fxsleuth::builtin
