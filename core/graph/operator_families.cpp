#include "core/graph/operator_families.h"

namespace fxsleuth {

std::string_view operatorStemOf(const Node& node) {
    if (!node.op.starts_with("aten.") && !node.op.starts_with("prims."))
        return {};
    std::string_view name = shortOperatorName(node.op);
    name.remove_prefix(name.starts_with('_') ? 1 : 0);
    name.remove_suffix(name.ends_with('_') ? 1 : 0);
    return name;
}

bool isQuantisation(const Node& node) {
    return node.op.starts_with("quantized_decomposed.") || node.op.starts_with("torchao.") ||
           node.op.starts_with("pt2e_quant.");
}

bool quantises(const Node& node) {
    return isQuantisation(node) && shortOperatorName(node.op).starts_with("quantize");
}

bool dequantises(const Node& node) {
    return isQuantisation(node) && shortOperatorName(node.op).starts_with("dequantize");
}

bool fakesQuantisation(const Node& node) {
    return operatorStemOf(node).starts_with("fake_quantize") ||
           (isQuantisation(node) && shortOperatorName(node.op).starts_with("fake_quant"));
}

bool isCompositeMarker(std::string_view op) {
    return op == "litert_torch.mark_tensor.default" || op == "ai_edge_torch.mark_tensor.default" ||
           op == "xla.mark_tensor.default";
}

bool readsWholeStorage(const Node& node) {
    return shortOperatorName(node.op).starts_with("as_strided");
}

} // namespace fxsleuth
