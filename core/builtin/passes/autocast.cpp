#include "core/builtin/passes/autocast.h"

#include "core/builtin/builder.h"
#include "core/graph/bodies.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Autocast rounds all operands of these, and no other's.
constexpr std::string_view kRoundingOperators =
    "addbmm addmm baddbmm bmm conv1d conv2d conv3d conv_tbc conv_transpose1d conv_transpose2d "
    "conv_transpose3d convolution _convolution linalg_vecdot linear matmul mm prelu "
    "scaled_dot_product_attention";

bool isHalf(DType dtype) {
    return dtype == DType::Float16 || dtype == DType::BFloat16;
}

} // namespace

Graph withExplicitCasts(Graph body) {
    const std::vector<std::string_view> rounding = split(kRoundingOperators, ' ');
    Builder builder(body, NamePool(body));
    for (Node& node : std::exchange(body.nodes, {})) {
        require(bodiesOf(node).empty(), "it applies autocast to {}; move that out of the region", node.op);
        const auto hasType = [&](const std::string& name, DType dtype) {
            return !name.empty() && body.typeOf(name).isTensor() && body.typeOf(name).dtype == dtype;
        };
        const bool givesTensor =
            !node.results.empty() && !node.results[0].empty() && body.typeOf(node.results[0]).isTensor();
        const Argument* asked = node.findArgument("dtype");
        if (!givesTensor || (asked != nullptr && !asked->isNone())) {
            builder.append(std::move(node));
            continue;
        }
        // The recorded result says what the region did: it rounded the operands, widened them, or neither.
        const DType result = body.typeOf(node.results[0]).dtype;
        const bool rounds = isHalf(result) && std::ranges::count(rounding, shortOperatorName(node.op)) > 0;
        const auto hasResultType = [&](const std::string& name) { return hasType(name, result); };
        require(!isHalf(result) || rounds || std::ranges::any_of(node.operands(), hasResultType),
                "the program does not record what autocast does inside {}; cast its operands yourself",
                node.op);
        builder.setSource(node);
        node.replaceOperands([&](const std::string& name) -> Argument {
            const bool isHalfOperand = hasType(name, DType::Float16) || hasType(name, DType::BFloat16);
            const bool isCast = rounds ? isHalfOperand || hasType(name, DType::Float32)
                                       : isHalfOperand && result == DType::Float32;
            if (!isCast || hasResultType(name))
                return ValueRef{name};
            const Value operand = builder.value(name);
            return builder.call("aten._to_copy.default", {operand, result}, result, operand.shape);
        });
        builder.append(std::move(node));
    }
    return body;
}

} // namespace fxsleuth::builtin
