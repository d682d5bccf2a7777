#include "core/converter/numerics/operator_kinds.h"

#include <algorithm>
#include <set>

namespace fxsleuth::numerics {
namespace {

using Names = std::set<std::string_view>;

const Names kDrawing{"bernoulli",  "binomial",    "cauchy",   "exponential",       "geometric",
                     "log_normal", "multinomial", "normal",   "normal_functional", "poisson",
                     "rand",       "rand_like",   "randint",  "randint_like",      "randn",
                     "randn_like", "random",      "randperm", "sample_dirichlet",  "standard_gamma",
                     "uniform"};
const Names kUninitialised{"empty",         "empty_like", "empty_permuted",
                           "empty_strided", "new_empty",  "new_empty_strided"};
const Names kRankingAlone{"argmax", "argmin", "argsort"};
const Names kRankingWithValues{"kthvalue", "max", "median", "min", "nanmedian", "sort", "topk"};
const Names kJumping{"bucketize",    "ceil",    "floor",         "floor_divide", "fmod",       "frac",
                     "ge",           "greater", "greater_equal", "gt",           "hardshrink", "heaviside",
                     "le",           "less",    "less_equal",    "lt",           "remainder",  "round",
                     "searchsorted", "sgn",     "sign",          "threshold",    "trunc"};
const Names kCasting{"convert_element_type", "to", "to_copy", "type_as"};
/// Their results hold only elements of their first operand, or zero.
const Names kSelecting{"alias",     "amax",      "clone",       "contiguous", "detach",
                       "expand",    "flatten",   "max_pool2d",  "permute",    "relu",
                       "reshape",   "select",    "slice",       "squeeze",    "t",
                       "transpose", "unflatten", "unsafe_view", "unsqueeze",  "view"};

bool isOn(const Node& node, std::string_view flag, bool byDefault) {
    const Argument* argument = node.findArgument(flag);
    if (argument == nullptr || argument->isNone())
        return byDefault;
    if (const auto* real = argument->as<double>())
        return *real != 0;
    if (const auto* integer = argument->as<int64_t>())
        return *integer != 0;
    return argument->as<bool>() == nullptr || *argument->as<bool>();
}

bool isReal(const Graph& graph, const std::string& value) {
    return !value.empty() && graph.typeOf(value).isTensor() && isFloating(graph.typeOf(value).dtype);
}

/// An argument that is a number, or a weight of one element.
std::optional<double> fixedNumber(const Graph& graph, const Node& node, std::string_view name) {
    const Argument* argument = node.findArgument(name);
    if (argument == nullptr)
        return std::nullopt;
    if (argument->as<double>() != nullptr || argument->as<int64_t>() != nullptr)
        return argument->toDouble();
    const auto* value = argument->as<ValueRef>();
    const Tensor* weight = value != nullptr ? graph.findWeight(value->name) : nullptr;
    return weight != nullptr && weight->count() == 1 ? std::optional(weight->toDoubles()[0]) : std::nullopt;
}

} // namespace

bool isRandom(const Node& node) {
    const std::string_view stem = operatorStemOf(node);
    if (stem.empty()) {
        return std::ranges::any_of(node.arguments, [](const NamedArgument& argument) {
            const auto* body = argument.value.as<Subgraph>();
            return body != nullptr && std::ranges::any_of(body->graph->nodes, isRandom);
        });
    }
    if (stem.ends_with("dropout"))
        return isOn(node, "train", true) && isOn(node, "p", true);
    if (stem.starts_with("rrelu"))
        return isOn(node, "training", false);
    const bool isRecurrentDropout = isOn(node, "train", false) && isOn(node, "dropout", false);
    return kDrawing.contains(stem) || isRecurrentDropout || isOn(node, "dropout_p", false);
}

bool isUninitialised(const Node& node) {
    return kUninitialised.contains(operatorStemOf(node));
}

bool ranks(const Node& node) {
    const std::string_view stem = operatorStemOf(node);
    return !node.operands().empty() && ((kRankingAlone.contains(stem) && node.results.size() == 1) ||
                                        (kRankingWithValues.contains(stem) && node.results.size() == 2));
}

bool jumps(const Graph& graph, const Node& node) {
    const auto holdsReals = [&](const std::string& value) { return isReal(graph, value); };
    if (node.results.size() != 1 || node.results[0].empty() ||
        std::ranges::none_of(node.operands(), holdsReals))
        return false;
    const std::string_view stem = operatorStemOf(node);
    const Argument* mode = node.findArgument("rounding_mode");
    return kJumping.contains(stem) || (mode != nullptr && !mode->isNone()) ||
           (kCasting.contains(stem) && isDiscrete(graph.typeOf(node.results[0]).dtype));
}

bool isQuantised(const Graph& graph) {
    return std::ranges::any_of(graph.nodes,
                               [](const Node& node) { return quantises(node) || fakesQuantisation(node); });
}

std::optional<Quantisation> quantisationOf(const Graph& graph, const GraphIndex& index, std::string value) {
    while (const auto producer = index.producerOf(value)) {
        const Node& node = graph.nodes[*producer];
        if (quantises(node) || dequantises(node) || fakesQuantisation(node)) {
            const std::optional<double> scale = fixedNumber(graph, node, "scale");
            return Quantisation{.scale = scale > 0 ? scale : std::nullopt,
                                .zeroPoint = fixedNumber(graph, node, "zero_point").value_or(0)};
        }
        if (!kSelecting.contains(operatorStemOf(node)) || node.operands().empty())
            break;
        value = node.operands().front();
    }
    return std::nullopt;
}

std::unordered_map<std::string, const Node*> findRandomValues(const Graph& graph) {
    const GraphIndex index(graph);
    std::unordered_map<std::string, const Node*> sources;
    for (const Node& node : graph.nodes) {
        const Node* source = isRandom(node) ? &node : nullptr;
        for (const std::string& operand : node.operands()) {
            if (const auto found = sources.find(operand); found != sources.end())
                source = found->second;
        }
        if (source == nullptr)
            continue;
        for (const std::string& result : node.results) {
            if (!result.empty())
                sources.emplace(result, source);
        }
        // A write in place reaches its operand, and the tensor of which that is a view.
        const Node* link = shortOperatorName(node.op).ends_with('_') ? &node : nullptr;
        while (link != nullptr && !link->operands().empty()) {
            const std::string written = link->operands().front();
            sources.emplace(written, source);
            const auto producer = index.producerOf(written);
            link = producer && kSelecting.contains(operatorStemOf(graph.nodes[*producer]))
                       ? &graph.nodes[*producer]
                       : nullptr;
        }
    }
    return sources;
}

} // namespace fxsleuth::numerics
