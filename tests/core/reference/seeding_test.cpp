#include "core/pt2/pt2.h"
#include "core/reference/reference.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

namespace fxsleuth {
namespace {

using testing::ElementsAre;

/// Programs over one input, `x`, with three rows.
class Seeding : public testing::Test {
protected:
    Seeding() {
        m_program.graph.inputs = {{.name = "x"}};
        m_program.graph.types["x"] = rows(3);
        m_program.exampleInputs = {{Tensor::of<float>({3, 2}, {1, 2, 3, 4, 5, 6})}};
    }

    static ValueType rows(int64_t count) { return ValueType::tensor(DType::Float32, {count, 2}); }

    void add(const std::string& name, const std::string& op, std::vector<NamedArgument> arguments,
             ValueType type) {
        m_program.graph.nodes.push_back(
            {.name = name, .op = op, .arguments = std::move(arguments), .results = {name}});
        m_program.graph.types[name] = std::move(type);
        m_program.graph.outputs = {{.value = ValueRef{name}}};
    }

    void addBadView(const std::string& operand) {
        add("view", "aten.view.default", {{"self", ValueRef{operand}}, {"size", Shape{5, 2}}}, rows(5));
    }

    Recording record() const { return Reference().recordOrSeed(Model::store(m_program), {}); }

    Program m_program;
};

Tensor tensorOf(const Recording& recording, const std::string& name) {
    return std::get<Tensor>(recording.valueAt(name, recording.writes.size()));
}

TEST_F(Seeding, LaterNodesComputeOnSeededValuesAndIndicesStayInRange) {
    add("picks", "mine.pick.default", {{"x", ValueRef{"x"}}}, ValueType::tensor(DType::Int64, {50}));
    add("picked", "aten.index_select.default",
        {{"self", ValueRef{"x"}}, {"dim", int64_t{0}}, {"index", ValueRef{"picks"}}}, rows(50));
    const Recording recording = record();
    EXPECT_THAT(recording.seededNodes, ElementsAre("picks"));
    const std::vector<int64_t> picks = tensorOf(recording, "picks").toInts();
    const std::vector<double> picked = tensorOf(recording, "picked").toDoubles();
    ASSERT_EQ(picks.size(), 50);
    for (size_t i = 0; i < picks.size(); ++i)
        EXPECT_EQ(picked[2 * i], 2 * picks[i] + 1);
    EXPECT_EQ(tensorOf(record(), "picks").toInts(), picks);
    EXPECT_THROW(Reference().record(Model::store(m_program), {}), ReferenceError);
}

TEST_F(Seeding, ANodeThatThrowsIsSeededOnlyAfterACustomOperator) {
    const Program empty = m_program;
    addBadView("x");
    EXPECT_THROW(record(), ReferenceError);

    m_program = empty;
    add("scaled", "mine.scale.default", {{"x", ValueRef{"x"}}}, rows(3));
    addBadView("scaled");
    const Recording recording = record();
    EXPECT_THAT(recording.seededNodes, ElementsAre("scaled", "view"));
    EXPECT_THAT(tensorOf(recording, "view").shape(), ElementsAre(5, 2));
}

/// Each node in turn becomes one that LibTorch lacks.
TEST(SeededNode, HasTheTypeOfTheRealOne) {
    Reference reference;
    for (const char* name : {"dynamic_batch_and_size", "symbolic_arithmetic", "several_results", "loop"}) {
        const Model model = Model::open(test::featureProgram(name));
        const Recording real = reference.recordOrSeed(model, {});
        EXPECT_TRUE(real.seededNodes.empty());
        for (size_t position = 0; position < model.graph().nodes.size(); ++position) {
            Program program = model.program();
            Node& node = program.graph.nodes[position];
            SCOPED_TRACE(fmt::format("{}: {}", name, node.name));
            node.op = node.op.starts_with("higher_order.") ? "higher_order.mine" : "mine.own.default";
            const Recording seeded = reference.recordOrSeed(Model::store(program), {});
            EXPECT_THAT(seeded.seededNodes, ElementsAre(node.name));
            for (const auto& [value, view] : real.tensors) {
                EXPECT_EQ(seeded.tensors.at(value).shape, view.shape);
                EXPECT_EQ(seeded.tensors.at(value).dtype, view.dtype);
            }
        }
    }
}

TEST(SeededNode, KeepsASizeThatDependsOnData) {
    const Model model = Model::open(test::featureProgram("data_dependent_size"));
    Reference reference;
    const Recording real = reference.record(model, {});
    size_t sizedByData = 0;
    for (size_t position = 0; position < model.graph().nodes.size(); ++position) {
        Program program = model.program();
        Node& node = program.graph.nodes[position];
        if (node.results.empty() || !real.tensors.contains(node.results[0]) ||
            !program.graph.typeOf(node.results[0]).symbolic)
            continue;
        node.op = "mine.own.default";
        const Shape shape =
            reference.recordOrSeed(Model::store(program), {}).tensors.at(node.results[0]).shape;
        // The first such node chooses the size, and those after it must agree with the one that was computed.
        if (sizedByData++ == 0)
            EXPECT_GT(elementCount(shape), 1);
        else
            EXPECT_EQ(shape, real.tensors.at(node.results[0]).shape);
    }
    EXPECT_GT(sizedByData, 1);
}

} // namespace
} // namespace fxsleuth
