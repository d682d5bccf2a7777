#include "core/pt2/pt2.h"
#include "core/reference/reference.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

#include <cmath>

namespace fxsleuth {
namespace {

using test::featureProgram;
using testing::HasSubstr;

std::vector<double> valuesOf(const Datum& datum) {
    return std::get<Tensor>(datum).toDoubles();
}

TEST(Reference, RecordsAValueBeforeAndAfterAWriteThroughItsView) {
    const Model model = Model::open(featureProgram("write_through_view"));
    const Recording recording = Reference().record(model, {});
    const double input = valuesOf(model.inputs()[0])[1];
    EXPECT_NEAR(valuesOf(recording.valueAt("cos", 1))[1], std::cos(input), 1e-6);
    EXPECT_EQ(valuesOf(recording.valueAt("cos", model.graph().nodes.size()))[1], 7);
    EXPECT_EQ(recording.storages[recording.tensors.at("cos").storage].size(), 2);
}

TEST(Reference, RecordsSymbolicNumbers) {
    const Recording recording = Reference().record(Model::open(featureProgram("symbolic_arithmetic")), {});
    EXPECT_EQ(std::get<int64_t>(recording.numbers.at("mul")), 8);
}

TEST(Reference, AWriteToABufferDoesNotReachTheNextRun) {
    const Model model = Model::open(featureProgram("buffer_mutation"));
    const std::vector<double> saved = model.graph().findWeight("b_cache")->toDoubles();
    Reference reference;
    reference.run(model, {});
    const Recording recording = reference.record(model, {});
    EXPECT_EQ(valuesOf(recording.valueAt("b_cache", 0)), saved);
    EXPECT_NE(valuesOf(recording.valueAt("b_cache", model.graph().nodes.size())), saved);
}

TEST(Reference, NamesTheNodeThatCannotRun) {
    Program program = readPt2(featureProgram("every_state_kind"));
    program.graph.nodes[1].op = "mine.scale.default";
    const Model model = Model::store(program);
    EXPECT_THAT([&] { Reference().run(model, {}); },
                testing::ThrowsMessage<ReferenceError>(HasSubstr("node mul (mine.scale.default)")));
}

} // namespace
} // namespace fxsleuth
