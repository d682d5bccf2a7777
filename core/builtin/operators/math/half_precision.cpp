#include "core/builtin/operators/math/half_precision.h"

#include "core/builtin/aten.h"
#include "core/torch/operators.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

bool isHalf(const ValueType& type) {
    return type.isTensor() && (type.dtype == DType::Float16 || type.dtype == DType::BFloat16);
}

/// Views and casts compute nothing, and a few operators depend on the limits or the bits of the type.
bool keepsItsType(const Node& node) {
    const libtorch::OperatorSchema* schema = libtorch::findSchema(node.op);
    const auto names = {"_to_copy",   "view_copy", "clone", "embedding",
                        "nan_to_num", "nextafter", "frexp", "hardshrink"};
    return schema == nullptr || std::ranges::any_of(schema->parameters, &libtorch::Parameter::isAliased) ||
           std::ranges::count(names, shortOperatorName(node.op)) > 0;
}

} // namespace

Values applyInFloat32(Rule rule, const Call& call) {
    Builder& builder = call.builder;
    const auto holdsHalves = [&](const std::string& name) {
        return !name.empty() && isHalf(builder.graph().typeOf(name));
    };
    if (std::ranges::none_of(call.node.results, holdsHalves) || keepsItsType(call.node))
        return rule(call);

    Node wide = call.node;
    wide.replaceOperands([&](const std::string& name) -> Argument {
        if (holdsHalves(name))
            return aten::cast(builder.value(name), DType::Float32);
        return ValueRef{name};
    });
    std::unordered_set<std::string> used;
    for (size_t i = 0; i < wide.results.size(); ++i) {
        if (holdsHalves(wide.results[i])) {
            // The rule reads the result's type from the graph, so it needs a name there, but no node.
            wide.results[i] = builder.add(wide.op, {}, {tensorType(DType::Float32, call.shape(i))}).front();
            builder.truncate(builder.graph().nodes.size() - 1);
        }
        if (call.isUsed(i))
            used.insert(wide.results[i]);
    }
    Values results = rule({builder, wide, used});
    for (size_t i = 0; i < std::min(results.size(), wide.results.size()); ++i) {
        if (holdsHalves(call.node.results[i]))
            results[i] = aten::cast(results[i], call.dtype(i));
    }
    return results;
}

} // namespace fxsleuth::builtin
