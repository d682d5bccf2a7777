#include "minifier/hunt/control.h"

#include <algorithm>

namespace fxsleuth::minifier {

bool failsOnAnything(Pursuit& pursuit) {
    const Subject& subject = pursuit.context().subject;
    const bool hasRelu = std::ranges::any_of(subject.operatorsOf(pursuit.best().nodes), [](const auto& op) {
        return shortOperatorName(op).starts_with("relu");
    });
    const Tensor input = Tensor::of<float>({1, 4}, {1, 2, 3, 4});
    Program program{.exampleInputs = {{input}}};
    program.graph.inputs = {{.name = "control_input"}};
    program.graph.nodes = {{.name = "control",
                            .op = hasRelu ? "aten.tanh.default" : "aten.relu.default",
                            .arguments = {{.name = "self",
                                           .value = ValueRef{"control_input"},
                                           .passing = NamedArgument::Passing::Positional}},
                            .results = {"control"}}};
    program.graph.outputs = {{.value = ValueRef{"control"}}};
    program.graph.types = {{"control_input", ValueType::of(input)}, {"control", ValueType::of(input)}};
    const Model control = Model::store(std::move(program), {}, subject.release());
    const Outcome outcome = pursuit.probe(control, "control", /*isFromBest=*/false).outcome;
    // A judge that never fails in the same way twice has matched no cut either.
    return outcome == Outcome::SameFailure || (outcome == Outcome::OtherFailure && !pursuit.best().isCut);
}

} // namespace fxsleuth::minifier
