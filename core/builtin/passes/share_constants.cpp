#include "core/builtin/passes/passes.h"
#include "core/builtin/renaming.h"
#include "core/builtin/weight_pool.h"

namespace fxsleuth::builtin {

bool shareConstants(Graph& graph, PassContext& context) {
    WeightPool pool;
    std::unordered_map<size_t, std::string> names;
    Replacements firsts;
    for (const Input& input : graph.inputs) {
        const Tensor* data = graph.findWeight(input.name);
        if (data == nullptr)
            continue;
        const size_t position = pool.add(*data, graph.typeOf(input.name).quantisation.get());
        if (const auto [first, isNew] = names.emplace(position, input.name); !isNew)
            firsts.emplace(input.name, first->second);
    }
    if (firsts.empty())
        return false;
    for (Node& node : graph.nodes) {
        node.replaceOperands(renaming(firsts));
    }
    removeDeadCode(graph, context);
    return true;
}

} // namespace fxsleuth::builtin
