#include "core/builtin/operators/quantised/primitives.h"

namespace fxsleuth::builtin::aten {

bool isStored(const Value& x) {
    std::string name = x.name;
    while (const Node* node = x.builder->producerOf(name)) {
        if (node->op != "aten.permute.default" && node->op != "aten.reshape.default" &&
            !node->op.starts_with("quantized_decomposed.dequantize_"))
            return false;
        name = node->arguments.front().value.toValueName();
    }
    return x.builder->graph().findWeight(name) != nullptr;
}

} // namespace fxsleuth::builtin::aten
