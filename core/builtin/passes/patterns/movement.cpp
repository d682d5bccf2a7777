#include "core/builtin/aten.h"
#include "core/builtin/passes/patterns/patterns.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

constexpr std::string_view kReshape = "aten.reshape.default";

std::optional<Value> mergeReshapes(const Site& site) {
    const std::optional<Node> first = site.producer(site.input(), kReshape);
    if (!first && site.input().shape != site.shape())
        return std::nullopt;
    return reshape(first ? site.operandOf(*first) : site.input(), site.shape());
}

/// addmm and mm take only matrices, but a linear layer takes any number of leading axes.
std::optional<Value> unflattenLinear(const Site& site) {
    constexpr int64_t kMaxRank = 5;
    std::optional<Node> layer = site.soleProducer(site.input(), "aten.linear.default");
    const auto flattening = layer ? site.producer(site.operandOf(*layer), kReshape) : std::nullopt;
    if (!flattening || site.dtype() != DType::Float32)
        return std::nullopt;
    Value x = site.operandOf(*flattening);
    const Size width = site.operandOf(*layer).size(-1);
    const Value result = site.builder.value(site.node.results.front());
    if (x.size(-1) != width && result.rank() > 0 && result.size(-1) == site.input().size(-1))
        x = reshape(x, withSize(result.shape, result.rank() - 1, width));
    if (x.rank() < 2 || x.rank() > kMaxRank || x.size(-1) != width)
        return std::nullopt;
    layer->arguments.front().value = x;
    const Sizes shape = withSize(x.shape, x.rank() - 1, site.input().size(-1));
    return reshape(site.builder.add(layer->op, layer->arguments, site.dtype(), shape), site.shape());
}

/// Global pooling keeps its axes, only for the classifier to drop them.
std::optional<Value> dropAveragedAxes(const Site& site) {
    const std::optional<Node> mean = site.soleProducer(site.input(), "aten.mean.dim");
    if (!mean)
        return std::nullopt;
    const Value x = site.operandOf(*mean);
    const Shape axes = mean->argument("dim").toInts();
    if (reducedShape(x.shape, axes, false) != site.shape())
        return std::nullopt;
    return reduce("mean.dim", x, axes, false);
}

/// A roll in core ATen takes a few runs of neighbours. XNNPACK can slice and join those, but cannot gather.
std::optional<Value> sliceRuns(const Site& site) {
    constexpr size_t kMostRuns = 2;
    const Value x = site.input();
    const Tensor* indices = site.tensor("index").constant();
    if (indices == nullptr || indices->count() == 0 || x.dtype != DType::Float32 || x.constant() != nullptr)
        return std::nullopt;
    std::vector<std::pair<int64_t, int64_t>> runs;
    for (const int64_t index : indices->toInts()) {
        if (!runs.empty() && runs.back().first + runs.back().second == index)
            ++runs.back().second;
        else if (runs.size() < kMostRuns)
            runs.emplace_back(index, 1);
        else
            return std::nullopt;
    }
    const int64_t axis = site.integer("dim");
    Values parts;
    for (const auto& [start, count] : runs)
        parts.push_back(slice(x, axis, start, count));
    return concatenate(parts, axis);
}

} // namespace

std::optional<Value> mergePermutations(const Call& call) {
    const Node* first = call.builder.producerOf(call.input().name);
    if (first == nullptr || first->op != call.node.op)
        return std::nullopt;
    return permute(call.input(), call["dims"].toInts());
}

std::vector<Pattern> movementPatterns() {
    return {
        {kReshape, mergeReshapes},
        {kReshape, unflattenLinear},
        {kReshape, dropAveragedAxes},
        {"aten.permute.default", [](const Site& site) { return mergePermutations(site); }},
        {"aten.index_select.default", sliceRuns},
    };
}

} // namespace fxsleuth::builtin
