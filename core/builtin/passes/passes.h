#pragma once

#include "core/converter/converter.h"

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
    /// Any of these fails the conversion. The later passes still run, to find the others.
    std::vector<Refusal> refusals;
    /// Whether the graph is the body of an operator, and not a program's outermost.
    bool isBody = false;
};

struct Pass {
    /// Whether the passes after it can do without it.
    enum class Need { Required, Optional };

    const char* name;
    /// Returns whether it changed the graph.
    bool (*run)(Graph& graph, PassContext& context);
    Need need;
};

/// In the order in which they run.
std::span<const Pass> allPasses();

bool inlineRegions(Graph& graph, PassContext& context);
bool specialiseSizes(Graph& graph, PassContext& context);
bool functionalise(Graph& graph, PassContext& context);
bool removeDeadCode(Graph& graph, PassContext& context);
bool foldConstants(Graph& graph, PassContext& context);
bool prepareControlFlow(Graph& graph, PassContext& context);
bool dropZeroMasks(Graph& graph, PassContext& context);
bool buildComposites(Graph& graph, PassContext& context);
bool decompose(Graph& graph, PassContext& context);
bool simplify(Graph& graph, PassContext& context);
bool foldBatchNorm(Graph& graph, PassContext& context);
bool chooseLayouts(Graph& graph, PassContext& context);
bool lower(Graph& graph, PassContext& context);
bool fuseOperators(Graph& graph, PassContext& context);
bool fuseActivations(Graph& graph, PassContext& context);
bool fuseQuantisation(Graph& graph, PassContext& context);
bool quantiseWeights(Graph& graph, PassContext& context);
bool storeFloat16(Graph& graph, PassContext& context);
bool adaptToCircle(Graph& graph, PassContext& context);
bool shareConstants(Graph& graph, PassContext& context);

} // namespace fxsleuth::builtin
