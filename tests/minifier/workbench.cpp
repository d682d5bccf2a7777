#include "tests/minifier/workbench.h"

#include "minifier/shrink/program_edits.h"
#include "minifier/shrink/retype.h"

#include <random>

namespace fxsleuth::test {
namespace {

using minifier::Outcome;
using minifier::Trial;

Reference& sharedReference() {
    static Reference reference;
    return reference;
}

} // namespace

Fault failsIf(std::function<bool(const Program&)> condition) {
    return [condition = std::move(condition)](const Program& program) {
        return condition(program) ? std::optional(Failure{.stage = "lower", .message = "no"}) : std::nullopt;
    };
}

Workbench::Workbench(const Program& program, const Fault& fault)
    : workpiece(Model::store(program), fault(program).value(),
                [this, fault](const Model& candidate, std::string_view) {
                    if (trials == budget)
                        throw Cancelled();
                    ++trials;
                    const auto failure = fault(Model::open(candidate.path()).program());
                    return Trial{failure ? Outcome::SameFailure : Outcome::Pass, failure};
                },
                {}, sharedReference(), {}) {}

const Tensor& Workbench::data(const std::string& input) const {
    const Tensor* found = minifier::findData(workpiece.program(), input);
    if (found == nullptr)
        throw Error("there is no input {}", input);
    return *found;
}

Tensor noise(const Shape& shape, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<float> values(elementCount(shape));
    for (float& value : values)
        value = std::uniform_real_distribution<float>(-2, 2)(random);
    return Tensor::of(shape, std::move(values));
}

Argument Sketch::input(const std::string& name, const Tensor& data) {
    minifier::addInput(m_program, InputKind::User, name, {}, data);
    return ValueRef{name};
}

Argument Sketch::weight(const std::string& name, const Tensor& data) {
    minifier::addInput(m_program, InputKind::Parameter, name, {}, data);
    return ValueRef{name};
}

Argument Sketch::call(const std::string& name, const std::string& op, std::vector<NamedArgument> arguments) {
    m_program.graph.types[name] = {};
    m_program.graph.nodes.push_back(
        {.name = name, .op = "aten." + op, .arguments = std::move(arguments), .results = {name}});
    return ValueRef{name};
}

Program Sketch::returning(const ArgumentList& values) const {
    Program program = m_program;
    for (const Argument& value : values)
        program.graph.outputs.push_back({.value = value});
    minifier::retype(program, sharedReference().record(Model::store(program), {}), {});
    return program;
}

} // namespace fxsleuth::test
