#include "core/graph/print.h"
#include "core/reference/reference.h"
#include "core/tensor/compare.h"
#include "minifier/cut/cut.h"
#include "tests/minifier/programs.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

namespace fxsleuth::minifier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Cutting : public testing::Test {
protected:
    void load(const Model& model) {
        m_model = model;
        m_recording = m_reference.record(model, {});
    }
    void load(const Program& program) { load(Model::store(program)); }
    void loadFeature(std::string_view name) { load(Model::open(test::featureProgram(name))); }

    /// Cuts, and holds the candidate to what the recording says.
    Graph cut(const NodeSet& nodes) {
        const Cut cut = Cutter(m_model->program(), m_recording).cut(nodes);
        const Graph& graph = cut.program.graph;
        SCOPED_TRACE(toText(printGraph(graph)));
        validate(graph);
        const std::vector<Datum> outputs = m_reference.run(Model::store(cut.program), {});
        EXPECT_EQ(outputs.size(), cut.expected.size());
        EXPECT_TRUE(graph.inputs.empty() || !outputs.empty());
        const std::vector<Tensor> expected = tensorsIn(cut.expected);
        const std::vector<Tensor> actual = tensorsIn(outputs);
        for (size_t i = 0; i < expected.size(); ++i) {
            const Comparison comparison = compare(expected[i], actual.at(i), {.rtol = 1e-6});
            EXPECT_EQ(comparison.difference, Difference::None) << i << ": " << comparison.description;
        }
        return graph;
    }

    void cutAtRandom(std::mt19937& random, int rounds) {
        for (int round = 0; round < rounds; ++round) {
            NodeSet nodes;
            for (size_t node = 0; node < m_model->graph().nodes.size(); ++node) {
                if (random() % 4 <= static_cast<unsigned>(round % 4))
                    nodes.push_back(node);
            }
            if (!nodes.empty())
                cut(nodes);
        }
    }

private:
    Reference m_reference;
    std::optional<Model> m_model;
    Recording m_recording;
};

std::vector<std::string> inputsOf(const Graph& graph) {
    std::vector<std::string> inputs;
    inputs.reserve(graph.inputs.size());
    for (const Input& input : graph.inputs)
        inputs.push_back(fmt::format("{} {}", nameOf(input.kind), input.name));
    return inputs;
}

std::vector<std::string> operatorsOf(const Graph& graph) {
    std::vector<std::string> operators;
    operators.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes)
        operators.emplace_back(shortOperatorName(node.op));
    return operators;
}

std::string textOf(const Graph& graph) {
    return toText(printGraph(graph));
}

TEST_F(Cutting, RandomCutsOfExportedProgramsReturnTheRecordedValues) {
    std::mt19937 random(1);
    for (const char* name :
         {"attention", "awkward_names", "branch", "buffer_mutation", "buffer_mutation_functional", "cnn",
          "data_dependent_size", "dtypes_and_odd_shapes", "dynamic_batch_and_size", "every_state_kind",
          "input_mutation_functional", "loop", "nested_and_keyword_inputs", "no_grad_region",
          "several_results", "symbolic_arithmetic", "tied_and_strided_weights", "write_through_view"}) {
        SCOPED_TRACE(name);
        loadFeature(name);
        cutAtRandom(random, 16);
    }
}

TEST_F(Cutting, RandomCutsThroughWritesAndViewsReturnTheRecordedValues) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        load(test::randomProgram(random, 14));
        cutAtRandom(random, 8);
    }
}

TEST_F(Cutting, WeightsKeepTheirKindAndTheirResultsBecomeConstants) {
    test::ProgramBuilder builder;
    const std::string fromInput = builder.call("neg.default", "x");
    const std::string fromWeight = builder.call("t.default", "p_w");
    load(builder.returning({builder.add(builder.add(builder.add(fromInput, fromWeight), "b_state"), "p_w")}));

    const Graph graph = cut({2, 3, 4});
    EXPECT_THAT(inputsOf(graph),
                ElementsAre("parameter p_w", "buffer b_state", "constant tensor t", "user input neg"));
    EXPECT_EQ(graph.inputs[0].target, "w");
    EXPECT_THAT(graph.weights.at("t").strides(), ElementsAre(1, 4));
}

TEST_F(Cutting, AValueIsCutAgainAfterADroppedWrite) {
    test::ProgramBuilder builder;
    const std::string y = builder.call("neg.default", "x");
    const std::string before = builder.add(y, y);
    builder.scaleInPlace(builder.row(y, 1));
    load(builder.returning({builder.add(y, before)}));

    EXPECT_THAT(inputsOf(cut({1, 4})), ElementsAre("user input neg", "user input neg_1"));
    EXPECT_THAT(inputsOf(cut({0, 3, 4})),
                ElementsAre("user input x", "user input select", "user input neg_1", "user input add"));
    const Graph withWrite = cut({1, 2, 3, 4});
    EXPECT_THAT(inputsOf(withWrite), ElementsAre("user input neg"));
    EXPECT_EQ(withWrite.nodes[0].op, "aten.clone.default");
}

TEST_F(Cutting, WritesToRealStateStay) {
    loadFeature("buffer_mutation");
    EXPECT_THAT(textOf(cut({0})), Not(HasSubstr("clone")));
    loadFeature("buffer_mutation_functional");
    EXPECT_EQ(cut({0}).outputs.at(0).kind, OutputKind::BufferMutation);
    EXPECT_EQ(cut({1}).outputs.size(), 1);
}

TEST_F(Cutting, AGradientIsOneOnlyBesideItsLoss) {
    test::ProgramBuilder builder;
    const std::string loss = builder.add("x", "p_w");
    const std::string gradient = builder.call("neg.default", "p_w");
    Program program = builder.returning({loss, gradient});
    program.graph.outputs[0].kind = OutputKind::Loss;
    program.graph.outputs[1].kind = OutputKind::ParameterGradient;
    program.graph.outputs[1].target = "w";
    load(program);

    const Graph both = cut({0, 1});
    ASSERT_EQ(both.outputs.size(), 2);
    EXPECT_EQ(both.outputs[0].kind, OutputKind::Loss);
    EXPECT_EQ(both.outputs[1].target, "w");
    EXPECT_EQ(cut({1}).outputs.at(0).kind, OutputKind::User);
}

TEST_F(Cutting, AsStridedSeesTheWholeStorage) {
    test::ProgramBuilder builder;
    const std::string row = builder.scaleInPlace(builder.row(builder.call("neg.default", "x"), 2));
    load(builder.returning(
        {builder.call("as_strided.default", row,
                      {{"size", Shape{4}}, {"stride", Shape{4}}, {"storage_offset", int64_t{1}}}, {4})}));

    EXPECT_EQ(cut({3}).typeOf(row).offset, 8);
    EXPECT_THAT(cut({2, 3}).typeOf("select").shape, ElementsAre(16));
}

TEST_F(Cutting, ACutNumberIsReadFromAnInputOrElseFixed) {
    loadFeature("symbolic_arithmetic");
    EXPECT_THAT(operatorsOf(cut({2})), ElementsAre("sym_size", "mul", "reshape"));
    const Graph withoutInputs = cut({3});
    EXPECT_THAT(operatorsOf(withoutInputs), ElementsAre("arange"));
    EXPECT_EQ(withoutInputs.typeOf("arange").symbolic, nullptr);
}

TEST_F(Cutting, AConditionIsNoOutput) {
    loadFeature("data_dependent_size");
    const Graph condition = cut({3});
    EXPECT_THAT(operatorsOf(condition), ElementsAre("ge"));
    EXPECT_TRUE(condition.outputs.empty());
}

TEST(SymbolBinding, KeepsWhatTheInputsDetermine) {
    const auto rebound = [](const std::vector<std::string>& inputSizes, const std::string& other) {
        SymbolUses uses{.all = {Expression::parse(other)}};
        for (const std::string& size : inputSizes)
            uses.all.push_back(uses.inputSizes.emplace_back(Expression::parse(size)));
        const SymbolBinding binding(uses, {{"s0", 9}, {"s1", 5}}, {});
        return binding.rewrite(uses.all[0]).toText();
    };
    EXPECT_EQ(rebound({"2*s0 + 1"}, "s0*s1"), "s0*5");
    EXPECT_EQ(rebound({"s0*s1"}, "4*s0*s1"), "4*s2");
    EXPECT_EQ(rebound({"(s0//2) + 1"}, "2*(s0//2)"), "2*s2 - 2");
    EXPECT_EQ(rebound({"s0//2"}, "s0"), "9");
    EXPECT_EQ(rebound({"s0", "s1", "s0*s1"}, "s0 + s1"), "9 + s1");
}

TEST_F(Cutting, ASizeFromDataStaysWithItsNodeAndElseBecomesAnInputs) {
    loadFeature("data_dependent_size");
    EXPECT_THAT(cut({1, 7}).typeOf("mul").shape, ElementsAre(kUnknownSize));
    const ValueType alone = cut({7}).typeOf("mul");
    EXPECT_GT(alone.shape.at(0), 1);
    ASSERT_NE(alone.symbolic, nullptr);
    EXPECT_EQ(formatExpression(alone.symbolic->sizes.at(0)), "s0");
}

} // namespace
} // namespace fxsleuth::minifier
