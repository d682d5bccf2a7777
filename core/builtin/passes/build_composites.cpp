#include "core/builtin/passes/composites.h"
#include "core/builtin/passes/markers.h"
#include "core/builtin/passes/passes.h"
#include "core/builtin/renaming.h"
#include "core/graph/bodies.h"
#include "core/graph/operator_families.h"
#include "core/support/text.h"

#include <algorithm>
#include <set>

namespace fxsleuth::builtin {
namespace {

/// The markers of one pattern, by position.
struct Pattern {
    std::string name;
    std::map<int64_t, Node> inputs;
    std::map<int64_t, Node> outputs;
    /// The name of the marker that runs last.
    std::string last;
};

/// By the name of the last marker. A builder that is used again repeats its id and its positions.
std::unordered_map<std::string, Pattern> findPatterns(const Graph& graph) {
    std::vector<Pattern> patterns;
    std::map<std::pair<std::string, std::string>, size_t> newest;
    for (const Node& node : graph.nodes) {
        const std::optional<Marker> marker = readMarker(node);
        if (!marker)
            continue;
        const auto side = marker->isInput ? &Pattern::inputs : &Pattern::outputs;
        const auto [entry, isNew] = newest.try_emplace({marker->name, marker->id});
        if (isNew || (patterns[entry->second].*side).contains(marker->position)) {
            entry->second = patterns.size();
            patterns.push_back({.name = marker->name});
        }
        (patterns[entry->second].*side)[marker->position] = node;
        patterns[entry->second].last = node.name;
    }
    std::unordered_map<std::string, Pattern> byLast;
    for (const Pattern& pattern : patterns) {
        if (!pattern.outputs.empty())
            byLast[pattern.last] = pattern;
    }
    return byLast;
}

/// A size is computed again inside a body, since export reads it from an input of the whole program.
bool isSize(const ValueType& type) {
    return type.kind == ValueType::Kind::Int && std::holds_alternative<int64_t>(type.example);
}

/// Copies what lies between the markers. The originals stay for as long as anything else reads them.
Graph extractBody(const Builder& outer, const Pattern& pattern) {
    const Graph& graph = outer.graph();
    Graph body;
    NamePool names;
    const auto isNew = [&](const std::string& value) {
        names.reserve(value);
        return body.types.emplace(value, graph.typeOf(value)).second;
    };
    for (const auto& [position, marker] : pattern.inputs) {
        body.inputs.push_back({.name = marker.results[0]});
        isNew(marker.results[0]);
    }
    std::vector<std::string> pending;
    for (const auto& [position, marker] : pattern.outputs) {
        pending.push_back(marker.results[0]);
        body.outputs.push_back({.value = ValueRef{marker.results[0]}});
    }
    // Addresses in the graph's list of nodes are in the order in which they run.
    std::set<const Node*> inside;
    while (!pending.empty()) {
        const std::string value = std::move(pending.back());
        pending.pop_back();
        if (isSize(graph.typeOf(value)) || !isNew(value))
            continue;
        if (const Tensor* data = graph.findWeight(value)) {
            body.inputs.insert(
                body.inputs.begin(),
                {.kind = InputKind::Constant, .name = value, .target = outer.weightBehind(value)});
            body.weights[value] = *data;
            continue;
        }
        const Node* node = outer.producerOf(value);
        require(node != nullptr, "it reads a tensor that is not marked as its input");
        inside.insert(node);
        names.reserve(node->name);
        std::ranges::copy(node->operands(), std::back_inserter(pending));
        std::ranges::copy_if(node->results, std::back_inserter(pending), std::not_fn(&std::string::empty));
    }

    Builder builder(body, std::move(names));
    for (const Node* original : inside) {
        builder.setSource(*original);
        Node node = *original;
        node.replaceOperands([&](const std::string& value) {
            return isSize(graph.typeOf(value)) ? builder.number(outer.size(ValueRef{value}))
                                               : ValueRef{value};
        });
        builder.append(std::move(node));
    }
    return body;
}

ArgumentDict attributesOf(const Pattern& pattern) {
    ArgumentDict attributes;
    for (const auto& [position, marker] : pattern.outputs) {
        if (attributes.empty())
            attributes = readAttributes(marker);
    }
    for (NamedArgument& attribute : attributes) {
        // XNNPACK ignores a scale or a cap that is an integer.
        const bool isReal = attribute.name == "scale" || attribute.name == "logit_cap";
        if (pattern.name == kAttentionComposite && isReal)
            attribute.value = attribute.value.toDouble();
    }
    return attributes;
}

Values addPattern(Builder& builder, const Pattern& pattern) {
    Values operands;
    for (const auto& [position, marker] : pattern.inputs) {
        require(position == std::ssize(operands), "one of its inputs has no marker");
        operands.push_back(builder.value(marker.results[0]));
    }
    require(!operands.empty(), "it has no marked input");
    if (pattern.name == kAttentionComposite)
        requireDelegableAttention(operands);
    Graph body = extractBody(builder, pattern);
    Node source = pattern.outputs.begin()->second;
    source.origins.clear();
    std::unordered_set<std::string> known;
    for (const Node& node : body.nodes) {
        std::ranges::copy_if(node.origins, std::back_inserter(source.origins),
                             [&](const std::string& origin) { return known.insert(origin).second; });
    }
    builder.setSource(source);
    return addComposite(pattern.name, operands, attributesOf(pattern), std::move(body));
}

/// An inner pattern ends first, so the body of the one around it holds its composite.
bool wrapPatterns(Graph& graph, PassContext& context) {
    const std::unordered_map<std::string, Pattern> patterns = findPatterns(graph);
    Builder builder(graph, NamePool(graph));
    Replacements replacements;
    const auto resolve = renaming(replacements);
    for (Node& node : std::exchange(graph.nodes, {})) {
        const auto found = patterns.find(node.name);
        node.replaceOperands(resolve);
        builder.append(std::move(node));
        if (found == patterns.end())
            continue;
        const Pattern& pattern = found->second;
        try {
            const Values results = addPattern(builder, pattern);
            auto result = results.begin();
            for (const auto& [position, marker] : pattern.outputs)
                replacements[marker.results[0]] = (result++)->name;
        } catch (const Error& error) {
            context.warn(
                printable(fmt::format("the pattern {} that ends at node {} stays ordinary operators: {}",
                                      pattern.name, pattern.last, error.what())));
        }
    }
    for (Output& output : graph.outputs)
        output.value.replaceValues(resolve);
    return !replacements.empty();
}

/// Removes the markers, here and in the composites just built, and wraps attention if asked to.
bool finish(Graph& graph, PassContext& context, bool wrapsAttention) {
    for (Node& node : graph.nodes) {
        if (node.op == "stablehlo.composite.default") {
            const bool isAttention = node.argument("name").toString() == kAttentionComposite;
            editBodies(node, [&](Graph& body) { finish(body, context, wrapsAttention && !isAttention); });
        }
    }
    bool hasChanged = false;
    if (std::ranges::any_of(graph.nodes, isCompositeMarker, &Node::op)) {
        hasChanged = rewrite(graph, [](const Call& call) {
            return isCompositeMarker(call.node.op) ? std::optional<Values>(call.input()) : std::nullopt;
        });
        removeDeadCode(graph, context);
    }
    if (!wrapsAttention)
        return hasChanged;
    const auto wrap = [](const Call& call) {
        const bool isAttention = call.node.op == "aten.scaled_dot_product_attention.default";
        return isAttention ? std::optional<Values>(wrapAttention(call)) : std::nullopt;
    };
    hasChanged |= rewrite(graph, wrap, [&](const Node& node, const std::string& reason) {
        context.warn(printable(
            fmt::format("the attention of node {} stays ordinary operators: {}", node.name, reason)));
    });
    removeDeadCode(graph, context);
    return hasChanged;
}

} // namespace

bool buildComposites(Graph& graph, PassContext& context) {
    const bool isWanted = context.settings.builtin.keepsComposites;
    const bool hasPatterns = isWanted && wrapPatterns(graph, context);
    return finish(graph, context, isWanted) || hasPatterns;
}

} // namespace fxsleuth::builtin
