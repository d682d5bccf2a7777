#include "core/builtin/passes/composites.h"

#include "core/builtin/aten.h"
#include "core/builtin/passes/markers.h"

#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value swapHeadsAndLength(const Value& x) {
    return transpose(x, 1, 2);
}

/// The call's mask as one to add, with a column for each key.
std::optional<Value> additiveMask(const Call& call) {
    Builder& builder = call.builder;
    const Size queries = call.input().size(2);
    const Size keys = call.tensor("key").size(2);
    std::optional<Value> mask = call.optionalTensor("attn_mask");
    if (call["is_causal"].toBool()) {
        require(!mask, "it is causal and has a mask too");
        mask = compare("ge", reshape(range(builder, queries), {queries, 1}), range(builder, keys));
    }
    if (!mask)
        return std::nullopt;
    if (mask->dtype == DType::Bool)
        mask = where(*mask, builder.scalar(0, DType::Float32), -INFINITY);
    const Sizes shape = padToRank(mask->shape, 4);
    return expand(reshape(*mask, shape), withSize(shape, 3, keys));
}

Graph attentionBody(const Call& call, const Values& operands, double scale) {
    Graph body;
    const std::array names{"query", "key", "value", "mask"};
    for (size_t i = 0; i < operands.size(); ++i) {
        body.inputs.push_back({.name = names.at(i)});
        body.types[names.at(i)] = tensorType(operands[i].dtype, operands[i].shape);
    }
    Builder builder(body, NamePool(body));
    builder.setSource(call.node);
    const auto operand = [&](const char* name) { return swapHeadsAndLength(builder.value(name)); };
    const Argument mask =
        operands.size() > kAttentionMaskPosition ? Argument(builder.value("mask")) : Argument();
    const Value result = builder.call(
        call.node.op,
        {operand("query"), operand("key"), operand("value"), mask, 0.0, false, scale, call["enable_gqa"]},
        call.dtype(), call.shape());
    body.outputs.push_back({.value = swapHeadsAndLength(result)});
    return body;
}

} // namespace

Values addComposite(const std::string& name, const Values& operands, ArgumentDict attributes, Graph body) {
    Builder& builder = *operands.front().builder;
    std::vector<ValueType> types;
    for (const Output& output : body.outputs) {
        const ValueType& type = body.typeOf(output.value.toValueName());
        types.push_back(tensorType(type.dtype, sizesOf(type)));
    }
    using enum NamedArgument::Passing;
    Values results;
    for (const std::string& result :
         builder.add("stablehlo.composite.default",
                     {{"operands", ArgumentList(operands.begin(), operands.end()), Positional},
                      {"name", name, Keyword},
                      {"attributes", std::move(attributes), Keyword},
                      {"decomposition",
                       Subgraph{"decomposition", std::make_shared<const Graph>(std::move(body))}, Keyword}},
                     std::move(types)))
        results.push_back(builder.value(result));
    return results;
}

void requireDelegableAttention(const Values& operands) {
    require(operands.size() == 3 || operands.size() == 4, "attention has three or four operands");
    const Value& query = operands[0];
    const Value& key = operands[1];
    const Value& value = operands[2];
    require(query.rank() == 4 && key.rank() == 4 && value.rank() == 4,
            "attention has operands with four axes");
    require(mayBeEqual(query.size(0), key.size(0)) &&
                mayBeEqual(subShape(key.shape, 0, 3), subShape(value.shape, 0, 3)) && key.size(2) > 0 &&
                query.size(2) % key.size(2) == 0,
            "its operands broadcast");
    require(query.size(2).isFixed() && key.size(2).isFixed() && value.size(2).isFixed() &&
                query.size(3).isFixed(),
            "its heads vary in number or size");
    require(key.size(2) != 1 || key.size(0) == 1, "XNNPACK mixes up a batch whose keys have one head");
    const bool sharesKeys = key.size(2) == 1 || key.size(2) != query.size(2);
    require(!sharesKeys || (query.shape.isFixed() && key.size(0).isFixed() && value.size(0).isFixed()),
            "XNNPACK fixes the sizes of queries that share their keys");
}

Value wrapAttention(const Call& call) {
    require(call["dropout_p"].toDouble() == 0 && call.dtype() == DType::Float32,
            "it is not plain float attention");
    Values operands;
    for (const char* name : {"query", "key", "value"}) {
        const Value x = call.tensor(name);
        require(x.rank() == 4 && x.count() != 0, "attention has operands with four axes");
        operands.push_back(swapHeadsAndLength(x));
    }
    requireDelegableAttention(operands);
    require(operands[0].size(2) == operands[1].size(2) || call["enable_gqa"].toBool(),
            "its operands broadcast");
    const std::optional<Value> mask = additiveMask(call);
    if (mask)
        operands.push_back(*mask);
    const double scale =
        call.has("scale") ? call["scale"].toDouble() : 1 / std::sqrt(call.input().size(3).fixed());
    Value result = swapHeadsAndLength(addComposite(std::string(kAttentionComposite), operands,
                                                   {{"scale", scale}}, attentionBody(call, operands, scale))
                                          .front());
    if (!call.has("attn_mask"))
        return result;
    // A query that may see no key gives zeros in torch, and NaN in a delegate.
    const Value seesAny = compare("ne", reduce("amax.default", *mask, {3}, true), -INFINITY);
    const Tensor* known = seesAny.constant();
    return known != nullptr && known->toInts() == Shape(known->count(), 1) ? result
                                                                           : where(seesAny, result, 0);
}

} // namespace fxsleuth::builtin
