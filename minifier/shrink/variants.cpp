#include "minifier/shrink/variants.h"

#include "core/graph/bodies.h"
#include "core/graph/graph_index.h"
#include "core/graph/name_pool.h"
#include "core/graph/operator_families.h"
#include "core/graph/uses.h"
#include "minifier/shrink/argument_variants.h"
#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/tensor_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using Factor = Findings::Factor;
using Names = std::vector<std::string>;
using Variations = std::vector<Variation>;

constexpr size_t kMaxSharedValues = 2;
constexpr int64_t kMaxCopiedElements = 1 << 24;

const std::set<std::string_view> kUsuallyConstant{"attn_mask", "bias", "index", "indices", "mat2", "weight"};

Variations varyStrides(Lab& lab) {
    Program program = lab.program();
    Names names;
    for (const std::string& input : tensorInputs(program)) {
        const Tensor data = *findData(program, input);
        if (!data.isContiguous() && data.count() <= kMaxCopiedElements) {
            setData(program, input, data.contiguous());
            names.push_back(input);
        }
    }
    if (names.empty() || std::ranges::any_of(program.graph.nodes, readsWholeStorage))
        return {};
    return {{Factor::Strides, fmt::format("with {} contiguous", listNames(names)), std::move(program), true}};
}

/// Returns false if a size depends on data, and so cannot be fixed.
bool fixTypes(Graph& graph) {
    for (auto& [name, type] : graph.types) {
        if (std::ranges::count(type.shape, kUnknownSize) > 0 ||
            (type.symbolic && !type.isTensor() && type.example.index() == 0))
            return false;
        type.symbolic = nullptr;
    }
    bool areFixed = true;
    for (Node& node : graph.nodes)
        editBodies(node, [&](Graph& body) { areFixed = areFixed && fixTypes(body); });
    return areFixed;
}

Variations varyDynamicSizes(Lab& lab) {
    const Graph& before = lab.program().graph;
    Names names;
    for (const Input* input : before.userInputs()) {
        if (!input->literal && before.typeOf(input->name).symbolic)
            names.push_back(input->name);
    }
    Program program = lab.program();
    Graph& graph = program.graph;
    if (names.empty() || !fixTypes(graph))
        return {};
    program.ranges.clear();
    // As export does, it keeps no node that computes or checks a number which is now known.
    for (const auto& [name, type] : before.types) {
        if (type.isTensor() || type.kind == ValueType::Kind::Object || type.example.index() == 0)
            continue;
        replaceUses(graph, name, toArgument(type.example));
        std::erase_if(graph.nodes, [&](const Node& node) { return node.results == Names{name}; });
        removeInput(program, name);
    }
    std::erase_if(graph.nodes, [](const Node& node) {
        return node.operands().empty() && std::ranges::all_of(node.results, &std::string::empty);
    });
    const bool keepsNodes = graph.nodes.size() == before.nodes.size();
    return {{Factor::DynamicSize, fmt::format("with the sizes of {} fixed", listNames(names)),
             std::move(program), keepsNodes}};
}

Variation withKind(const Program& before, const Names& names, InputKind kind, std::string change) {
    Program program = before;
    for (const std::string& name : names) {
        removeInput(program, name);
        addInput(program, kind, name, before.graph.typeOf(name), *findData(before, name));
    }
    return {Factor::Constant, std::move(change), std::move(program)};
}

Variations varyConstants(Lab& lab) {
    const Program& program = lab.program();
    const Graph& graph = program.graph;
    std::set<std::string> usuallyConstant;
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            if (kUsuallyConstant.contains(argument.name))
                argument.value.forEachValue([&](const std::string& value) { usuallyConstant.insert(value); });
        }
    }
    Names weights;
    Names fed;
    for (const Input& input : graph.inputs) {
        if (findData(program, input.name) == nullptr || isTargeted(graph, input))
            continue;
        if (input.isWeight())
            weights.push_back(input.name);
        else if (usuallyConstant.contains(input.name) && !graph.typeOf(input.name).symbolic)
            fed.push_back(input.name);
    }
    Variations variations;
    if (!weights.empty())
        variations.push_back(withKind(program, weights, InputKind::User,
                                      fmt::format("with {} fed at run time", listNames(weights))));
    if (!fed.empty() && fed.size() < graph.userInputs().size())
        variations.push_back(
            withKind(program, fed, InputKind::Constant, fmt::format("with {} constant", listNames(fed))));
    return variations;
}

Variation withoutOutput(Program program, const std::string& value) {
    std::erase_if(program.graph.outputs, [&](const Output& output) {
        const auto* returned = output.value.as<ValueRef>();
        return output.kind == OutputKind::User && returned != nullptr && returned->name == value;
    });
    return {Factor::SecondConsumer, fmt::format("without `{}` among the outputs", value), std::move(program)};
}

Variation withOwnCopy(Program program, const std::string& value, size_t user, const Tensor& data) {
    const std::string copy = NamePool(program.graph).fresh(value + "_copy");
    const bool isWeight = program.graph.findWeight(value) != nullptr;
    addInput(
        program, isWeight ? InputKind::Constant : InputKind::User, copy, program.graph.typeOf(value),
        {data.dtype(), data.shape(), data.strides(), data.offset(), Buffer::copyOf(data.storage().bytes())});
    Node& node = program.graph.nodes[user];
    node.replaceOperands([&](const std::string& name) { return ValueRef{name == value ? copy : name}; });
    std::string change =
        fmt::format("with `{}` reading an input of its own in place of `{}`", node.name, value);
    return {Factor::SecondConsumer, std::move(change), std::move(program)};
}

Variations varyConsumers(Lab& lab) {
    const Program& program = lab.program();
    const Graph& graph = program.graph;
    const GraphIndex index(graph);
    // Results first, since it is their second consumer that stops a fusion.
    Names values;
    for (const Node& node : graph.nodes)
        std::ranges::copy_if(node.results, std::back_inserter(values),
                             [](const auto& name) { return !name.empty(); });
    std::ranges::copy(tensorInputs(program), std::back_inserter(values));

    Variations variations;
    for (const std::string& value : values) {
        std::vector<size_t> users = index.usersOf(value);
        // A size query or an assertion consumes nothing.
        std::erase_if(users, [&](size_t user) {
            const Names& results = graph.nodes[user].results;
            return results.empty() || results[0].empty() || !graph.typeOf(results[0]).isTensor();
        });
        const ValueType& type = graph.typeOf(value);
        if (variations.size() == kMaxSharedValues || users.empty() || !type.isTensor())
            continue;
        if (index.isOutput(value) && graph.outputs.size() > 1) {
            variations.push_back(withoutOutput(program, value));
        } else if (users.size() > 1 && (!type.symbolic || index.findInput(value) != nullptr)) {
            if (const auto recording = lab.run(program))
                variations.push_back(
                    withOwnCopy(program, value, users.back(),
                                std::get<Tensor>(recording->valueAt(value, users.back())).trimmed()));
        }
    }
    return variations;
}

/// The type that converters know best among those of its kind.
DType commonType(DType dtype) {
    if (isComplex(dtype))
        return dtype;
    return isFloating(dtype) || dtype == DType::Bool ? DType::Float32 : DType::Int32;
}

Variations varyTypes(Lab& lab) {
    const Program& before = lab.program();
    std::map<DType, Names> groups;
    for (const std::string& input : tensorInputs(before)) {
        if (const DType dtype = findData(before, input)->dtype(); commonType(dtype) != dtype)
            groups[dtype].push_back(input);
    }
    // Quantised operators name their types among their arguments, which only PyTorch checks.
    if (std::ranges::any_of(before.graph.nodes,
                            [](const Node& node) { return node.op.find("quantize") != std::string::npos; }))
        return {};
    // A mask of floats is added to the scores, and so means something else.
    if (std::ranges::any_of(before.graph.nodes,
                            [](const Node& node) { return node.findArgument("attn_mask") != nullptr; }))
        groups.erase(DType::Bool);
    Variations variations;
    for (const auto& [dtype, names] : groups) {
        const auto isLarge = [&](const std::string& name) {
            return findData(before, name)->count() > kMaxCopiedElements;
        };
        if (std::ranges::any_of(names, isLarge))
            continue;
        Program program = before;
        for (const std::string& name : names)
            setData(program, name, converted(*findData(before, name), commonType(dtype)));
        variations.push_back({Factor::DType,
                              fmt::format("with {} as {} in place of {}", listNames(names),
                                          nameOf(commonType(dtype)), nameOf(dtype)),
                              std::move(program)});
    }
    return variations;
}

} // namespace

std::vector<VariantSource> variantSources() {
    return {varyStrides, varyDynamicSizes, varyConstants, varyConsumers, varyTypes, varyArguments};
}

} // namespace fxsleuth::minifier
