#include "core/builtin/passes/passes.h"
#include "core/builtin/passes/weight_elements.h"
#include "core/builtin/tfl/tfl.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fxsleuth::builtin {
namespace {

Value halve(const Value& weight, const Node& user, PassContext& context) {
    // Halfway between float16's largest number and the next power of two.
    constexpr float kRoundsToInfinity = 65520;
    Builder& builder = *weight.builder;
    const std::string attribute = builder.weightBehind(weight.name);
    const Tensor dense = denseTensor(*weight.constant());
    const float largest = largestMagnitude(dense.storage().data(), dense.count(), NonFinite::IsIgnored);
    if (largest >= kRoundsToInfinity) {
        context.warn(
            printable(fmt::format("the weight {} of node {} reaches {:g}, which overflows float16 and is "
                                  "stored as infinity",
                                  attribute, fmt::join(user.origins, ", "), largest)));
    }
    const Value half = builder.constant(convertTensor(dense, DType::Float16), attribute);
    return tfl::op("DEQUANTIZE", half, {}, DType::Float32, weight.shape);
}

} // namespace

bool storeFloat16(Graph& graph, PassContext& context) {
    if (context.settings.precision != Precision::Fp16)
        return false;
    Builder builder(graph, NamePool(graph));
    std::unordered_map<std::string, std::string> restored;
    for (Node& node : std::exchange(graph.nodes, {})) {
        builder.setSource(node);
        // The first value of a variable is state, whose later values are not rounded either.
        const bool setsState = node.op == "tfl.ASSIGN_VARIABLE";
        node.replaceOperands([&](const std::string& name) {
            // Literals such as an epsilon or a mask's -1e38 are no weights, and would not survive.
            const Tensor* data = graph.findWeight(name);
            if (setsState || data == nullptr || data->dtype() != DType::Float32 || data->shape().empty() ||
                data->count() == 0 || builder.weightBehind(name).empty())
                return ValueRef{name};
            if (!restored.contains(name))
                restored[name] = halve(builder.value(name), node, context).name;
            return ValueRef{restored[name]};
        });
        builder.append(std::move(node));
    }
    removeDeadCode(graph, context);
    return !restored.empty();
}

} // namespace fxsleuth::builtin
