#include "core/builtin/builder.h"
#include "core/builtin/pipeline/verifier.h"
#include "core/graph/expression.h"

#include <gmock/gmock.h>

namespace fxsleuth::builtin {
namespace {

using testing::HasSubstr;

/// A stage with the input x, f32[2, 3], and one node, y.
class Verifier : public testing::Test {
protected:
    Verifier() {
        graph().inputs.push_back({.name = "x"});
        graph().types["x"] = ValueType::tensor(DType::Float32, {2, 3});
    }

    void define(const std::string& op, const ArgumentList& operands, const Shape& shape) {
        Node node{.name = "y", .op = op, .results = {"y"}};
        for (const Argument& operand : operands)
            node.arguments.push_back({.value = operand});
        graph().nodes = {node};
        graph().types["y"] = ValueType::tensor(DType::Float32, shape);
    }

    std::string faultAfter(std::string_view pass) {
        try {
            verify(graph(), m_program, pass);
            return "none";
        } catch (const Error& error) {
            return error.what();
        }
    }

    Graph& graph() { return m_program.graph; }

private:
    Program m_program;
};

const ValueRef kX{"x"};

TEST_F(Verifier, HoldsEachPhaseToItsPromise) {
    define("aten.relu_.default", {kX}, {2, 3});
    EXPECT_EQ(faultAfter("specialise-sizes"), "none");
    EXPECT_EQ(faultAfter("functionalise"), "node y: aten.relu_.default writes to an operand");

    define("aten.t.default", {kX}, {3, 2});
    EXPECT_EQ(faultAfter("fold-constants"), "none");
    EXPECT_EQ(faultAfter("simplify"), "node y: aten.t.default is no primitive");
    EXPECT_EQ(faultAfter("lower"), "node y: aten.t.default does not belong after `lower`");
}

TEST_F(Verifier, ComparesAWeightWithItsType) {
    graph().addConstant("w", Tensor::of<float>({2}, {1, 2}));
    graph().types["w"].shape = {1, 2};
    EXPECT_EQ(faultAfter("decompose"), "input w: it is f32[1, 2], but its data are f32[2]");
    graph().weights.clear();
    EXPECT_EQ(faultAfter("decompose"), "none");
    EXPECT_EQ(faultAfter("lower"), "input w: it is a weight without data");
}

TEST_F(Verifier, ComparesAShapeWithItsFormulas) {
    const Size rows = Size::parse(Expression::size("s0").toSymPy(), 2);
    graph().types["x"] = tensorType(DType::Float32, {rows, 3});
    define("tfl.CONCATENATION", {kX, kX}, {});
    graph().types["y"] = tensorType(DType::Float32, {rows * 2, 3});
    EXPECT_EQ(faultAfter("lower"), "none");
    graph().types["y"].symbolic = graph().types["x"].symbolic;
    EXPECT_EQ(faultAfter("lower"), "node y: its axis 0 has the size 4, but s0 is 2");
}

TEST_F(Verifier, KnowsLiteRtsOperators) {
    define("tfl.ZETA", {kX}, {2, 3});
    EXPECT_EQ(faultAfter("lower"), "node y: LiteRT has no operator ZETA");
    define("tfl.ADD", {kX, kX}, {3, 2});
    EXPECT_EQ(faultAfter("lower"), "node y: its operands give [2, 3], but its result is f32[3, 2]");
    graph().addConstant("count", Tensor::of<int32_t>({}, {1}));
    define("tfl.ADD", {kX, ValueRef{"count"}}, {2, 3});
    EXPECT_EQ(faultAfter("lower"), "node y: it mixes int32 and float32");
    define("tfl.RESHAPE", {kX}, {5});
    EXPECT_THAT(faultAfter("lower"), HasSubstr("number of elements"));
}

TEST_F(Verifier, LooksIntoBodies) {
    define("tfl.NEG", {kX}, {2, 3});
    graph().outputs = {{.value = ValueRef{"y"}}};
    const auto body = std::make_shared<Graph>(graph());
    define("tfl.WHILE", {kX}, {2, 3});
    graph().nodes[0].arguments.push_back({"body_subgraph_index", Subgraph{"step", body}});
    EXPECT_EQ(faultAfter("lower"), "none");
    body->types["x"].shape = {6};
    EXPECT_THAT(faultAfter("lower"), HasSubstr("node y: node y: its operands give [6]"));
    body->types["y"].shape = {6};
    EXPECT_EQ(faultAfter("lower"), "node y: its operands do not match its body's");
}

} // namespace
} // namespace fxsleuth::builtin
