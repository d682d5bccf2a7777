#include "core/builtin/rewrite.h"

#include "core/builtin/renaming.h"
#include "core/graph/uses.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// A size that the inputs decide must not have become the example's.
bool fits(const Sizes& given, const Sizes& recorded) {
    return std::ranges::equal(given, recorded, [](const Size& size, const Size& wanted) {
        return mayBeEqual(size, wanted) && (!size.isFixed() || wanted.isFixed() || !wanted.example());
    });
}

void checkReplacement(const Call& call, const Values& values) {
    require(values.size() <= call.node.results.size(), "its rule gives too many results");
    for (size_t i = 0; i < call.node.results.size(); ++i) {
        if (!call.isUsed(i))
            continue;
        require(i < values.size(), "its result {} cannot be computed", i);
        require(values[i].dtype == call.dtype(i) && fits(values[i].shape, call.shape(i)),
                "its rule gives a result of another type than the program records");
    }
}

} // namespace

const Argument& Call::argument(size_t position) const {
    require(position < node.arguments.size(), "it has too few arguments");
    return node.arguments[position].value;
}

bool Call::has(std::string_view name) const {
    const Argument* found = node.findArgument(name);
    return found != nullptr && !found->isNone();
}

std::optional<Value> Call::optionalTensor(std::string_view name) const {
    return has(name) ? std::optional(tensor(name)) : std::nullopt;
}

Values Call::tensors(std::string_view name) const {
    Values values;
    for (const Argument& item : (*this)[name].toList())
        values.push_back(builder.value(item.toValueName()));
    return values;
}

Sizes Call::sizes(std::string_view name) const {
    Sizes values;
    for (const Argument& item : (*this)[name].toList())
        values.push_back(builder.size(item));
    return values;
}

Shape Call::perAxis(std::string_view name, size_t count) const {
    const Argument& given = (*this)[name];
    Shape values = given.as<int64_t>() != nullptr ? Shape{given.toInt()} : sizes(name).fixed();
    if (values.size() == 1)
        values.resize(count, values.front());
    require(values.size() == count, "its {} has the wrong length", name);
    return values;
}

DType Call::dtype(size_t result) const {
    return builder.value(node.results.at(result)).dtype;
}

Sizes Call::shape(size_t result) const {
    return builder.value(node.results.at(result)).shape;
}

bool rewrite(Graph& graph, const Rewriter& rewriter, const DeclineHandler& onDecline) {
    const std::unordered_set<std::string> used = findUsedValues(graph);
    Builder builder(graph, NamePool(graph));
    Replacements replacements;
    const auto resolve = renaming(replacements);

    bool hasChanged = false;
    for (Node& node : std::exchange(graph.nodes, {})) {
        node.replaceOperands(resolve);
        builder.setSource(node);
        const Call call{builder, node, used};
        const size_t nodesBefore = graph.nodes.size();
        std::optional<Values> values;
        try {
            values = rewriter(call);
            if (values)
                checkReplacement(call, *values);
        } catch (const Error& error) {
            values.reset();
            builder.truncate(nodesBefore);
            if (onDecline)
                onDecline(node, error.what());
        }
        if (!values) {
            builder.append(std::move(node));
            continue;
        }
        hasChanged = true;
        if (values->size() == 1 && builder.adoptName(values->front(), node.results.front()))
            continue;
        for (size_t i = 0; i < values->size(); ++i)
            replacements[node.results[i]] = (*values)[i].name;
    }
    for (Output& output : graph.outputs)
        output.value.replaceValues(resolve);
    return hasChanged;
}

} // namespace fxsleuth::builtin
