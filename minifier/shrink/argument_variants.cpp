#include "minifier/shrink/argument_variants.h"

#include "core/graph/operator_families.h"
#include "core/graph/print.h"
#include "minifier/shrink/program_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

/// Each costs a run of LibTorch, and the other variants need trials too.
constexpr size_t kMaxVariations = 16;

/// The number that makes each of these do nothing.
const std::map<std::string_view, int64_t> kNeutral{
    {"dilation", 1}, {"padding", 0}, {"output_padding", 0}, {"step", 1}, {"stride", 1}};
/// These say what to work on or where, or change nothing that a converter sees.
const std::set<std::string_view> kUninteresting{
    "cudnn_enable", "cudnn_enabled", "device",     "dim",        "dims",     "dtype",
    "end",          "eps",           "groups",     "layout",     "momentum", "self",
    "size",         "start",         "pin_memory", "transposed", "training"};
const std::set<std::string_view> kOptionalTensors{"attn_mask", "bias"};

/// The argument with `change` applied to each integer in it.
Argument mapIntegers(const Argument& argument, const std::function<int64_t(int64_t)>& change) {
    if (const auto* list = argument.as<ArgumentList>()) {
        ArgumentList items;
        for (const Argument& item : *list)
            items.push_back(mapIntegers(item, change));
        return items;
    }
    return argument.as<int64_t>() != nullptr ? change(argument.toInt()) : argument;
}

/// What to pass instead, if leaving it out is not the way.
std::optional<Argument> plainerValue(const Node& node, const NamedArgument& argument) {
    const Argument& value = argument.value;
    if (value.as<bool>() != nullptr)
        return false;
    if (kOptionalTensors.contains(argument.name))
        return Argument();
    if (argument.name == "pad")
        return mapIntegers(value, [](int64_t width) { return std::max<int64_t>(width, 0); });
    const auto neutral = kNeutral.find(argument.name);
    if (neutral == kNeutral.end() || value.as<std::string>() != nullptr || readsWholeStorage(node))
        return std::nullopt;
    return mapIntegers(value, [&](int64_t) { return neutral->second; });
}

bool mayBeLeftOut(const NamedArgument& argument) {
    const Argument& value = argument.value;
    const bool isZero =
        (value.as<double>() != nullptr || value.as<int64_t>() != nullptr) && value.toDouble() == 0;
    return !value.isNone() && !isZero && value.as<ValueRef>() == nullptr &&
           value.as<ArgumentList>() == nullptr;
}

Variation withValue(const Program& program, size_t position, size_t index, const Argument& value) {
    Variation variation{.factor = Findings::Factor::Argument, .program = program};
    Node& node = variation.program.graph.nodes[position];
    NamedArgument& argument = node.arguments[index];
    variation.change = value.isNone()
                           ? fmt::format("without the {} of `{}`", argument.name, node.name)
                           : fmt::format("with {}={} in place of {} in `{}`", argument.name,
                                         formatArgument(value), formatArgument(argument.value), node.name);
    argument.value = value;
    removeUnusedInputs(variation.program);
    return variation;
}

/// LibTorch rejects it if the argument has no default.
Variation without(const Program& program, size_t position, size_t index) {
    Variation variation{.factor = Findings::Factor::Argument, .program = program};
    Node& node = variation.program.graph.nodes[position];
    const auto argument = node.arguments.begin() + static_cast<ptrdiff_t>(index);
    variation.change =
        fmt::format("without {}={} in `{}`", argument->name, formatArgument(argument->value), node.name);
    for (auto later = node.arguments.erase(argument); later != node.arguments.end(); ++later)
        later->passing = NamedArgument::Passing::Keyword;
    return variation;
}

/// A resize takes either factors or a size, and the two place the samples differently.
std::optional<Variation> withOutputSize(const Program& program, size_t position) {
    const Node& node = program.graph.nodes[position];
    const Argument* factors = node.findArgument("scale_factors");
    if (factors == nullptr || factors->as<ArgumentList>() == nullptr || node.results.size() != 1)
        return std::nullopt;
    const ValueType& type = program.graph.typeOf(node.results[0]);
    if (type.symbolic || type.shape.size() < 3)
        return std::nullopt;
    const Shape size(type.shape.begin() + 2, type.shape.end());
    Variation variation{.factor = Findings::Factor::Argument,
                        .change = fmt::format("with output_size={} in place of scale_factors={} in `{}`",
                                              formatShape(size), formatArgument(*factors), node.name),
                        .program = program};
    for (NamedArgument& argument : variation.program.graph.nodes[position].arguments) {
        if (argument.name == "output_size" || argument.name == "scale_factors")
            argument.value = argument.name == "output_size" ? Argument(size) : Argument();
    }
    return variation;
}

void varyNode(const Program& program, size_t position, std::vector<Variation>& variations) {
    const Node& node = program.graph.nodes[position];
    if (!node.op.starts_with("aten.") || node.results.empty() || node.results[0].empty())
        return;
    if (auto variation = withOutputSize(program, position))
        variations.push_back(std::move(*variation));
    for (size_t index = 1; index < node.arguments.size(); ++index) {
        const NamedArgument& argument = node.arguments[index];
        if (kUninteresting.contains(argument.name))
            continue;
        if (const auto value = plainerValue(node, argument)) {
            if (formatArgument(*value) != formatArgument(argument.value))
                variations.push_back(withValue(program, position, index, *value));
        } else if (mayBeLeftOut(argument)) {
            variations.push_back(without(program, position, index));
        }
    }
}

} // namespace

std::vector<Variation> varyArguments(Lab& lab) {
    const Program& program = lab.program();
    std::vector<size_t> positions = firstNumbers(program.graph.nodes.size());
    std::ranges::stable_partition(positions, [&](size_t position) {
        return std::ranges::count(lab.failure().nodes, program.graph.nodes[position].name) > 0;
    });
    std::vector<Variation> variations;
    for (const size_t position : positions) {
        if (variations.size() < kMaxVariations)
            varyNode(program, position, variations);
    }
    return variations;
}

} // namespace fxsleuth::minifier
