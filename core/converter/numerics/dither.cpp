#include "core/converter/numerics/dither.h"

#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/rewriter.h"
#include "core/converter/numerics/taps.h"

namespace fxsleuth::numerics {
namespace {

constexpr double kAmplitudeInSteps = 0.2;
/// Where the step is not known, a typical value is taken to be this many steps from zero.
constexpr double kTypicalSteps = 40;
/// The sine of a value times this stands in for a random number.
constexpr double kFrequency = 9973;

std::string dither(Rewriter& rewriter, const std::string& value, const ValueType& type,
                   std::optional<double> step) {
    const auto call = [&](const char* op, const std::string& self, const Argument& other) {
        return rewriter.call(op, {{"self", ValueRef{self}}, {"other", other}}, type);
    };
    const std::string wide =
        rewriter.call("aten.to.dtype", {{"self", ValueRef{value}}, {"dtype", DType::Float32}}, type);
    const std::string phase = call("aten.mul.Tensor", wide, kFrequency / step.value_or(1));
    std::string noise = rewriter.call("aten.sin.default", {{"self", ValueRef{phase}}}, type);
    noise = call("aten.mul.Tensor", noise, kAmplitudeInSteps * step.value_or(1 / kTypicalSteps));
    if (!step)
        noise = call("aten.mul.Tensor", noise, ValueRef{wide});
    return rewriter.call(
        "aten.to.dtype",
        {{"self", ValueRef{call("aten.add.Tensor", wide, ValueRef{noise})}}, {"dtype", type.dtype}}, type);
}

} // namespace

std::set<std::string> findActivationQuantisers(const Graph& graph, const Recording& recording) {
    const std::vector<bool> isConstant = findConstantNodes(graph, recording);
    std::set<std::string> names;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        const Node& node = graph.nodes[position];
        if ((quantises(node) || fakesQuantisation(node)) && !isConstant[position])
            names.insert(node.name);
    }
    return names;
}

std::optional<std::vector<Tensor>> runDithered(const Model& model, const std::set<std::string>& quantisers,
                                               Reference& reference, const Limits& limits) {
    if (quantisers.empty())
        return std::nullopt;
    const Graph& graph = model.graph();
    const GraphIndex index(graph);
    Program program = model.program();
    Rewriter rewriter(program.graph);
    for (Node node : graph.nodes) {
        if (quantisers.contains(node.name)) {
            const std::string operand = node.arguments.at(0).value.toValueName();
            const std::optional<double> step = quantisationOf(graph, index, node.results.at(0))->scale;
            node.arguments[0].value = ValueRef{dither(rewriter, operand, graph.typeOf(operand), step)};
        }
        rewriter.keep(std::move(node));
    }

    return runRewritten(std::move(program), model, reference, limits);
}

} // namespace fxsleuth::numerics
