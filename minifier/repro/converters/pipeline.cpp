#include "minifier/repro/converters/calls.h"

namespace fxsleuth::minifier {

void callPipeline(Calls& calls) {
    calls.add(fmt::format("artifact = pipeline.convert(program{})", calls.keywordArguments()));
    if (calls.goal != Calls::Goal::Run)
        return;
    calls.add(R"py(results = pipeline.run(bytes(artifact), [x.clone() for x in inputs])
outputs = [leaf for leaf in torch.utils._pytree.tree_leaves(results) if hasattr(leaf, "shape")])py");
}

} // namespace fxsleuth::minifier
