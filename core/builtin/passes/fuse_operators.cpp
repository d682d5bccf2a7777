#include "core/builtin/passes/peephole.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

void setOption(Node& node, const std::string& name, Argument value) {
    std::erase_if(node.arguments, [&](const NamedArgument& argument) { return argument.name == name; });
    node.arguments.push_back({name, std::move(value), NamedArgument::Passing::Keyword});
}

int64_t integerOption(const Node& node, std::string_view name, int64_t fallback) {
    const Argument* option = node.findArgument(name);
    return option != nullptr ? option->toInt() : fallback;
}

/// The second operand of a TRANSPOSE or a PAD; empty unless it is constant.
Shape integersOf(const Site& site, const Node& node) {
    const Tensor* data = site.operandOf(node, 1).constant();
    return data != nullptr ? data->toInts() : Shape();
}

std::optional<Value> useAdjoints(const Site& site) {
    Node product = site.node;
    for (const size_t position : {0, 1}) {
        const std::string option = position == 0 ? "adj_x" : "adj_y";
        const Value operand = site.tensor(position);
        const std::optional<Node> transpose = site.soleProducer(operand, "tfl.TRANSPOSE");
        if (!transpose || site.has(option) || operand.dtype != DType::Float32)
            continue;
        Shape order = integersOf(site, *transpose);
        std::swap(order.at(order.size() - 2), order.back());
        if (!std::ranges::is_sorted(order))
            continue;
        product.arguments[position].value = site.operandOf(*transpose);
        setOption(product, option, true);
    }
    return product.arguments.size() != site.node.arguments.size() ? std::optional(site.add(product))
                                                                  : std::nullopt;
}

std::optional<Value> mergePadding(const Site& site) {
    const std::optional<Node> first = site.soleProducer(site.input(), "tfl.PAD");
    const Shape inner = first ? integersOf(site, *first) : Shape();
    const Shape outer = integersOf(site, site.node);
    if (inner.empty() || outer.empty())
        return std::nullopt;
    Sizes before;
    Sizes after;
    for (size_t i = 0; i < inner.size(); i += 2) {
        before.emplace_back(inner[i] + outer[i]);
        after.emplace_back(inner[i + 1] + outer[i + 1]);
    }
    return tfl::pad(site.operandOf(*first), before, after, 0);
}

/// A classifier that flattens an image can take it in any order, if its weights have the same.
std::optional<Value> absorbTranspose(const Site& site) {
    const Value rows = site.input();
    const Value weight = site.tensor(1);
    const std::optional<Node> flattening = site.soleProducer(rows, "tfl.RESHAPE");
    const auto transpose =
        flattening ? site.soleProducer(site.operandOf(*flattening), "tfl.TRANSPOSE") : std::nullopt;
    if (!transpose || rows.rank() != 2 || weight.constant() == nullptr)
        return std::nullopt;
    const Sizes image = site.operandOf(*flattening).shape;
    const Shape order = integersOf(site, *transpose);
    if (order.at(0) != 0 || image[0] != rows.size(0) || !withSize(image, 0, 1).isFixed())
        return std::nullopt;
    const Value filters = tfl::reshape(weight, withSize(image, 0, weight.size(0)));
    Node layer = site.node;
    layer.arguments[0].value = tfl::reshape(site.operandOf(*transpose), rows.shape);
    layer.arguments[1].value = tfl::reshape(tfl::transpose(filters, inversePermutation(order)), weight.shape);
    return site.add(layer);
}

/// XNNPACK's depthwise kernels take at most 25 weights a channel, and without them it is several times
/// slower. A larger filter is the sum of its middle lines and of dilated pairs of lines, which all keep its
/// centre.
std::optional<Value> splitDepthwiseFilter(const Site& site) {
    constexpr int64_t kMostTaps = 25;
    constexpr int64_t kMostPairs = 5;
    const Tensor* stored = site.tensor(1).constant();
    const auto isOne = [&](const char* option) { return integerOption(site.node, option, 1) == 1; };
    const auto plain = {"stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor", "depth_multiplier"};
    if (stored == nullptr || site["padding"].toString() != "SAME" || !std::ranges::all_of(plain, isOne))
        return std::nullopt;
    const Tensor filter = *stored;
    const size_t axis = filter.shape()[1] >= filter.shape()[2] ? 1 : 2;
    const int64_t centre = filter.shape()[axis] / 2;
    const int64_t mostLines = kMostTaps / filter.shape()[3 - axis];
    const int64_t reach = (mostLines - 1) / 2;
    if (filter.shape()[axis] % 2 == 0 || mostLines < 2 || centre <= reach || centre - reach > kMostPairs)
        return std::nullopt;

    const auto convolve = [&](int64_t first, int64_t count, int64_t step, const Argument& bias) {
        Shape strides = filter.strides();
        const int64_t offset = filter.offset() + first * strides[axis];
        strides[axis] *= step;
        const Tensor lines(filter.dtype(), withSize(filter.shape(), axis, count), strides, offset,
                           filter.storage());
        Node part = site.node;
        part.arguments[1].value =
            site.builder.constant(lines, site.builder.weightBehind(site.tensor(1).name));
        part.arguments[2].value = bias;
        setOption(part, axis == 1 ? "dilation_h_factor" : "dilation_w_factor", step);
        return site.add(part);
    };
    const int64_t channels = filter.shape()[3];
    const Value zeros = site.builder.constant(Tensor::of({channels}, std::vector<float>(channels)));
    Value sum = convolve(centre - reach, 2 * reach + 1, 1, site.argument(2));
    for (int64_t distance = reach + 1; distance <= centre; ++distance)
        sum = tfl::elementwise("ADD", {sum, convolve(centre - distance, 2, 2 * distance, zeros)}, sum.dtype);
    return sum;
}

} // namespace

bool fuseOperators(Graph& graph, PassContext& context) {
    std::vector<Pattern> patterns{
        {"tfl.BATCH_MATMUL", useAdjoints},
        {"tfl.PAD", mergePadding},
        {"tfl.FULLY_CONNECTED", absorbTranspose},
    };
    if (!context.settings.writesCircle())
        patterns.push_back({"tfl.DEPTHWISE_CONV_2D", splitDepthwiseFilter});
    return applyPatterns(graph, context, patterns, Duplicates::Merge);
}

} // namespace fxsleuth::builtin
