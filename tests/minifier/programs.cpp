#include "tests/minifier/programs.h"

#include "core/graph/name_pool.h"

#include <algorithm>
#include <numeric>

namespace fxsleuth::test {
namespace {

Tensor countingFrom(float start) {
    std::vector<float> values(16);
    std::iota(values.begin(), values.end(), start);
    return Tensor::of<float>({4, 4}, values);
}

} // namespace

ProgramBuilder::ProgramBuilder() {
    Graph& graph = m_program.graph;
    graph.inputs = {{.kind = InputKind::Parameter, .name = "p_w", .target = "w"},
                    {.kind = InputKind::Buffer, .name = "b_state", .target = "state"},
                    {.name = "x"}};
    for (const Input& input : graph.inputs)
        graph.types[input.name] = ValueType::tensor(DType::Float32, {4, 4});
    graph.weights = {{"p_w", countingFrom(20)}, {"b_state", countingFrom(40)}};
    m_program.exampleInputs = {{countingFrom(1)}};
}

std::string ProgramBuilder::call(const std::string& op, const std::string& self,
                                 std::vector<NamedArgument> more, const Shape& shape) {
    Graph& graph = m_program.graph;
    std::string name = NamePool(graph).fresh(op.substr(0, op.find('.')));
    more.insert(more.begin(), {"self", ValueRef{self}});
    for (NamedArgument& argument : more)
        argument.passing = NamedArgument::Passing::Positional;
    graph.types[name] = ValueType::tensor(DType::Float32, shape);
    graph.nodes.push_back({.name = name, .op = "aten." + op, .arguments = more, .results = {name}});
    return name;
}

std::string ProgramBuilder::add(const std::string& a, const std::string& b) {
    return call("add.Tensor", a, {{"other", ValueRef{b}}}, std::max(shapeOf(a), shapeOf(b)));
}

std::string ProgramBuilder::row(const std::string& matrix, int64_t index) {
    return call("select.int", matrix, {{"dim", int64_t{0}}, {"index", index}}, {4});
}

std::string ProgramBuilder::scaleInPlace(const std::string& value) {
    return call("mul_.Scalar", value, {{"other", -1.5}}, shapeOf(value));
}

Program ProgramBuilder::returning(const std::vector<std::string>& values) const {
    Program program = m_program;
    for (const std::string& value : values)
        program.graph.outputs.push_back({.value = ValueRef{value}});
    return program;
}

Program randomProgram(std::mt19937& random, size_t nodeCount) {
    ProgramBuilder builder;
    std::vector<std::string> values{"b_state", "x"};
    const auto pick = [&] {
        return values[values.size() - 1 - random() % std::min<size_t>(values.size(), 5)];
    };
    while (values.size() < nodeCount + 2) {
        const std::string value = pick();
        const Shape shape = builder.shapeOf(value);
        switch (random() % 7) {
        case 0: values.push_back(builder.call("neg.default", value, {}, shape)); break;
        case 1: values.push_back(builder.add(value, pick())); break;
        case 2: values.push_back(builder.add(value, "p_w")); break;
        case 3: values.push_back(builder.call("t.default", value, {}, shape)); break;
        case 4:
            if (shape.size() == 2)
                values.push_back(builder.row(value, static_cast<int64_t>(random() % 4)));
            break;
        default: values.push_back(builder.scaleInPlace(value));
        }
    }
    return builder.returning({values.back()});
}

} // namespace fxsleuth::test
