#include "core/builtin/builder.h"
#include "core/builtin/passes/markers.h"
#include "core/builtin/passes/passes.h"
#include "core/graph/graph_index.h"
#include "core/graph/operator_families.h"

#include <algorithm>
#include <set>

namespace fxsleuth::builtin {
namespace {

/// Their results hold only elements of their first operand. A cast keeps a zero or a one.
const std::set<std::string_view> kKeeping{
    "_to_copy", "alias",  "clone", "contiguous", "detach", "expand", "permute",   "repeat",
    "reshape",  "select", "slice", "squeeze",    "to",     "view",   "transpose", "unsqueeze"};

/// Masks that are large, or have a dynamic size, have not been folded.
bool isFilledWith(const Graph& graph, const GraphIndex& index, std::string value, double number) {
    while (const std::optional<size_t> producer = index.producerOf(value)) {
        const Node& node = graph.nodes[*producer];
        const std::string_view name = node.op.starts_with("aten.") ? shortOperatorName(node.op) : "";
        if (name == "zeros" || name == "zeros_like" || name == "new_zeros")
            return number == 0;
        if (name == "ones" || name == "ones_like" || name == "new_ones")
            return number == 1;
        if (name == "full" || name == "full_like" || name == "new_full") {
            const Argument& fill = node.argument("fill_value");
            return fill.as<ValueRef>() == nullptr && fill.toDouble() == number;
        }
        if (!(isCompositeMarker(node.op) || (kKeeping.contains(name) && node.op != "aten.view.dtype")) ||
            node.operands().empty())
            return false;
        value = node.operands().front();
    }
    const Tensor* data = graph.findWeight(value);
    return data != nullptr &&
           std::ranges::all_of(data->toDoubles(), [&](double item) { return item == number; });
}

} // namespace

bool dropZeroMasks(Graph& graph, PassContext& context) {
    const GraphIndex index(graph);
    std::unordered_map<std::string, bool> known;
    const auto hidesNothing = [&](const Argument& mask) {
        const auto* value = mask.as<ValueRef>();
        if (value == nullptr)
            return false;
        const auto [entry, isNew] = known.try_emplace(value->name);
        if (isNew)
            entry->second = isFilledWith(graph, index, value->name,
                                         graph.typeOf(value->name).dtype == DType::Bool ? 1 : 0);
        return entry->second;
    };

    std::vector<Argument*> masks;
    std::vector<Node*> markers;
    for (Node& node : graph.nodes) {
        const std::optional<Marker> marker = readMarker(node);
        if (marker && marker->name == kAttentionComposite && marker->isInput &&
            marker->position == kAttentionMaskPosition && hidesNothing(node.argument("x")))
            markers.push_back(&node);
        if (!node.op.starts_with("aten.") || node.op.find("scaled_dot_product") == std::string::npos)
            continue;
        for (NamedArgument& argument : node.arguments) {
            if (argument.name == "attn_mask" && hidesNothing(argument.value))
                masks.push_back(&argument.value);
        }
    }
    if (masks.empty() && markers.empty())
        return false;
    for (Argument* mask : masks)
        *mask = Argument();
    // Whatever else in the pattern reads the mask gets its own, so that it is no operand of the composite.
    for (Node* node : markers) {
        const ValueType& type = graph.typeOf(node->results[0]);
        const Sizes shape = sizesOf(type);
        const int64_t fill = type.dtype == DType::Bool ? 1 : 0;
        node->op = shape.isFixed() ? "aten.full.default" : "aten.alias.default";
        node->arguments =
            bindArguments(node->op, shape.isFixed() ? ArgumentList{shape.fixed(), fill, type.dtype}
                                                    : ArgumentList{node->argument("x")});
    }
    removeDeadCode(graph, context);
    return true;
}

} // namespace fxsleuth::builtin
