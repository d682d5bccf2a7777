#pragma once

#include "core/builtin/pipeline.h"

namespace fxsleuth::builtin {

/// Why a node cannot be converted exactly.
struct Refusal {
    /// Only its origins and metadata matter. It has none if the signature is at fault.
    Node node;
    std::string reason;
};

struct PassContext {
    const Program& program;
    const ConverterSettings& settings;
    std::function<void(const std::string& warning)> warn;
    /// Any of these ends the conversion, once the pass is over.
    std::vector<Refusal> refusals;
};

// Each pass returns whether it changed the graph. pipeline.cpp has their order and says what they do.
bool inlineRegions(Graph& graph, PassContext& context);
bool specialiseSizes(Graph& graph, PassContext& context);
bool functionalise(Graph& graph, PassContext& context);
bool removeDeadCode(Graph& graph, PassContext& context);
bool foldConstants(Graph& graph, PassContext& context);
bool decompose(Graph& graph, PassContext& context);
bool foldBatchNorm(Graph& graph, PassContext& context);
bool chooseLayouts(Graph& graph, PassContext& context);
bool lower(Graph& graph, PassContext& context);
bool fuseActivations(Graph& graph, PassContext& context);
bool storeFloat16(Graph& graph, PassContext& context);

/// Adds the origins of `from` that `into` lacks.
void mergeOrigins(Node& into, const Node& from);

} // namespace fxsleuth::builtin
