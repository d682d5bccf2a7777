#include "core/converter/numerics/rewriter.h"
#include "core/graph/graph_index.h"
#include "core/model/input_sets.h"
#include "core/model/seeded_inputs.h"
#include "core/tensor/allowances.h"
#include "minifier/numerics/diagnosis.h"
#include "tests/minifier/programs.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

#include <cmath>

namespace fxsleuth::minifier {
namespace {

using namespace testing;

/// Changes the graph as a converter might. It returns false to refuse it.
using Tampering = std::function<bool(Graph&)>;

/// Its artifact is the tampered program, and its runtime the reference.
class TamperingConverter : public Converter {
public:
    TamperingConverter(Reference& reference, Tampering tamper)
        : m_reference(reference), m_tamper(std::move(tamper)) {}

    const ConverterSettings& settings() const override { return m_settings; }
    std::map<std::string, std::string> versions(const Limits& /*limits*/) override { return {}; }
    void warmUpRuntime() override {}

    Conversion convert(const Model& model, const ConvertRequest& /*request*/,
                       const Limits& /*limits*/) override {
        Program program = model.program();
        if (!m_tamper(program.graph))
            return {.failure = Failure{.stage = "lower", .message = "too many outputs"}};
        const Model converted = Model::store(std::move(program));
        m_artifacts.emplace(converted.path(), converted);
        return {.artifact = Artifact{.path = converted.path()}};
    }

    Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) override {
        Program program = m_artifacts.at(artifact.path).program();
        program.exampleInputs.emplace(request.inputs.begin(), request.inputs.end());
        Execution execution{.outputs = tensorsIn(m_reference.run(Model::store(std::move(program)), limits))};
        if (refusesToRun && refusesToRun(request))
            execution.failure = {.kind = Failure::Kind::Run, .stage = "run", .message = "no room"};
        return execution;
    }

    size_t conversions() const { return m_artifacts.size(); }

    std::function<bool(const RunRequest&)> refusesToRun;

private:
    Reference& m_reference;
    Tampering m_tamper;
    ConverterSettings m_settings{.name = "tampering"};
    std::map<fs::path, Model> m_artifacts;
};

Tensor floats(std::vector<float> values) {
    const Shape shape{std::ssize(values)};
    return Tensor::of(shape, std::move(values));
}

/// Distinct numbers between -1 and 1.
Tensor wave(int count = 256) {
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i)
        values[i] = std::sin(static_cast<float>(i + 1));
    return floats(values);
}

/// Builds a program over one input, `x`.
class Sketch {
public:
    explicit Sketch(const Tensor& x = wave()) {
        m_program.graph.inputs = {{.name = "x"}};
        m_program.graph.types["x"] = ValueType::of(x);
        m_program.exampleInputs = {{x}};
    }

    /// Its result has the type of `self` unless another is given.
    std::string add(const std::string& name, const std::string& op, const std::string& self,
                    std::vector<NamedArgument> more = {}, const std::optional<ValueType>& type = {}) {
        const bool isAten = !op.starts_with("quantized");
        more.insert(more.begin(), {isAten && op != "dropout.default" ? "self" : "input", ValueRef{self}});
        for (NamedArgument& argument : more)
            argument.passing = NamedArgument::Passing::Positional;
        Graph& graph = m_program.graph;
        graph.types[name] = type.value_or(graph.typeOf(self));
        graph.nodes.push_back(
            {.name = name, .op = isAten ? "aten." + op : op, .arguments = more, .results = {name}});
        return name;
    }

    std::string times(const std::string& name, const std::string& self, double factor) {
        return add(name, "mul.Tensor", self, {{"other", factor}});
    }

    /// Adds the nodes q_NAME and dq_NAME.
    std::string snap(const std::string& name, const std::string& self, double scale) {
        const std::vector<NamedArgument> grid{{"scale", scale},
                                              {"zero_point", int64_t{0}},
                                              {"quant_min", int64_t{-128}},
                                              {"quant_max", int64_t{127}},
                                              {"dtype", DType::Int8}};
        const ValueType real = m_program.graph.typeOf(self);
        add("q_" + name, "quantized_decomposed.quantize_per_tensor.default", self, grid,
            ValueType::tensor(DType::Int8, real.shape));
        return add("dq_" + name, "quantized_decomposed.dequantize_per_tensor.default", "q_" + name, grid,
                   real);
    }

    Model returning(const std::string& value) const {
        Program program = m_program;
        program.graph.outputs.push_back({.value = ValueRef{value}});
        return Model::store(std::move(program));
    }

private:
    Program m_program;
};

/// sin_0, relu_0, sin_1, ... with each ReLU in place.
Model layers(int count) {
    Sketch sketch;
    std::string value = "x";
    for (int i = 0; i < count; ++i)
        value = sketch.add(fmt::format("relu_{}", i), "relu_.default",
                           sketch.add(fmt::format("sin_{}", i), "sin.default", value));
    return sketch.returning(value);
}

/// Multiplies each node's result, in place, by what `factorOf` gives for its name.
Tampering scaling(const std::function<double(const std::string&)>& factorOf) {
    return [=](Graph& graph) {
        numerics::Rewriter rewriter(graph);
        for (const Node& node : rewriter.originalNodes()) {
            rewriter.keep(node);
            if (const double factor = factorOf(node.name); factor != 1)
                rewriter.call("aten.mul_.Scalar", {{"self", ValueRef{node.name}}, {"other", factor}},
                              graph.typeOf(node.name));
        }
        return true;
    };
}

Tampering scaling(const std::string& node, double factor) {
    return scaling([=](const std::string& name) { return name == node ? factor : 1; });
}

Tampering editing(const std::string& name, const std::function<void(Node&)>& edit) {
    return [=](Graph& graph) {
        edit(graph.nodes.at(GraphIndex(graph).findNode(name).value()));
        return true;
    };
}

Tampering setting(const std::string& name, size_t argument, const Argument& value) {
    return editing(name, [=](Node& node) { node.arguments.at(argument).value = value; });
}

/// The node reads its first operand with `offset` added.
Tampering nudging(const std::string& name, const Tensor& offset) {
    return [=](Graph& graph) {
        numerics::Rewriter rewriter(graph);
        for (Node node : rewriter.originalNodes()) {
            if (node.name == name) {
                const Argument operand = node.arguments[0].value;
                const ValueRef constant{rewriter.addConstant(offset)};
                node.arguments[0].value =
                    ValueRef{rewriter.call("aten.add.Tensor", {{"self", operand}, {"other", constant}},
                                           graph.typeOf(operand.toValueName()))};
            }
            rewriter.keep(node);
        }
        return true;
    };
}

Tampering both(const Tampering& first, const Tampering& second) {
    return [=](Graph& graph) { return first(graph) && second(graph); };
}

const Tampering kFaithful = [](Graph&) { return true; };

const NodeError& errorOf(const Diagnosis& diagnosis, const std::string& name) {
    return diagnosis.nodes.at(std::ranges::find(diagnosis.nodes, name, &NodeError::node) -
                              diagnosis.nodes.begin());
}

class Numerics : public Test {
protected:
    Verdict checkWith(const Model& model, const Tampering& tamper, const CheckOptions& options = {}) {
        TamperingConverter converter(reference, tamper);
        Verdict verdict = check(model, converter, reference, options, {});
        conversions = converter.conversions();
        return verdict;
    }

    Diagnosis diagnoseWith(const Model& model, const Tampering& tamper, const Tolerance& tolerance = {}) {
        EXPECT_TRUE(checkWith(model, tamper, {.tolerance = tolerance}).failure);
        TamperingConverter converter(reference, tamper);
        return diagnose(model, converter, reference, tolerance, {});
    }

    static void expectExcused(const Verdict& verdict, Excuse reason, const std::string& words) {
        ASSERT_FALSE(verdict.failure) << verdict.summary();
        EXPECT_EQ(verdict.outputs.at(0).excuse, reason);
        EXPECT_THAT(verdict.excuses, ElementsAre(HasSubstr(words)));
        EXPECT_THAT(verdict.summary(), HasSubstr("excused"));
    }

    Reference reference;
    size_t conversions = 0;
};

TEST(ErrorStatistics, FollowTheirDefinitions) {
    const auto error =
        measureError(floats({3, 4, 0, NAN, 1, -3e38F}), floats({3, 4.5, 0, 1, INFINITY, -2e38F})).value();
    EXPECT_EQ(error.largestAbsolute, 0.5);
    EXPECT_EQ(error.largestRelative, 0.125);
    EXPECT_DOUBLE_EQ(error.sqnr(), 20);
    EXPECT_DOUBLE_EQ(error.cosine, 27 / (5 * std::hypot(3, 4.5)));
    EXPECT_THAT((std::vector{error.nans, error.infinities, error.expectedNans, error.expectedInfinities}),
                ElementsAre(0, 1, 1, 0));
    EXPECT_EQ(measureError(floats({1}), floats({1}))->sqnr(), INFINITY);
    EXPECT_FALSE(measureError(floats({1}), floats({1, 1})));
}

TEST(Allowances, AMinorityOfQuantisedValuesMayBeOneStepOff) {
    const Tensor expected = Tensor::of<int8_t>({60}, std::vector<int8_t>(60, 13));
    const auto differenceOf = [&](int moved, float steps, const Tolerance& tolerance = {}) {
        std::vector<float> dequantised(60, 5);
        std::fill_n(dequantised.begin(), moved, 5 + steps / 2);
        return compareQuantised(expected, floats(dequantised), {.scale = 0.5, .zeroPoint = 3}, tolerance)
            .difference;
    };
    EXPECT_EQ(differenceOf(0, 0, {.rtol = 0}), Difference::None);
    EXPECT_EQ(differenceOf(15, 1), Difference::None);
    EXPECT_EQ(differenceOf(15, 1, {.rtol = 0.5}), Difference::Discrete);
    EXPECT_EQ(differenceOf(1, 2), Difference::Discrete);
    EXPECT_EQ(differenceOf(40, 1), Difference::Discrete);
    EXPECT_EQ(differenceOf(60, 0.1F), Difference::Discrete);
}

TEST(Allowances, OneNoisyElementDoesNotExcuseTheRest) {
    std::vector<float> exact(20, 1);
    std::vector<float> rounded = exact;
    rounded[0] = 1.1F;
    std::vector<float> actual = exact;
    actual[0] = 0.8F;
    EXPECT_TRUE(isRoundingNoise(floats(rounded), floats(exact), floats(actual), {}));
    EXPECT_FALSE(isRoundingNoise(floats(rounded), floats(exact), floats(std::vector<float>(20, 1.01F)), {}));
    for (const float wrong : {3.0F, NAN}) {
        actual[0] = wrong;
        EXPECT_FALSE(isRoundingNoise(floats(rounded), floats(exact), floats(actual), {}));
    }
}

TEST_F(Numerics, TellsOwnErrorFromInherited) {
    const Diagnosis diagnosis = diagnoseWith(layers(5), scaling("sin_2", 1.01));
    EXPECT_EQ(diagnosis.cause, Diagnosis::Cause::Operator);
    EXPECT_THAT(diagnosis.suspects, ElementsAre("sin_2"));
    EXPECT_EQ(diagnosis.conversions, 1);
    EXPECT_THAT(diagnosis.nodes, SizeIs(10));
    EXPECT_EQ(errorOf(diagnosis, "relu_1").inherited->largestAbsolute, 0);
    EXPECT_NEAR(errorOf(diagnosis, "sin_2").own->sqnr(), 40, 0.01);
    EXPECT_NEAR(errorOf(diagnosis, "sin_3").inherited->largestRelative, 0.01, 1e-4);
    EXPECT_EQ(errorOf(diagnosis, "sin_3").own->largestAbsolute, 0);
    EXPECT_THAT(describe(diagnosis).at(0), HasSubstr("sin_2 (aten.sin.default)"));
}

TEST_F(Numerics, TracesFaultsPlantedAmongViewsAndWrites) {
    int traced = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        const Model model = Model::store(test::randomProgram(random, 20));
        TamperingConverter faithful(reference, kFaithful);
        const Diagnosis clean = measureNodes(model, faithful, reference, {}, {});
        for (const NodeError& node : clean.nodes)
            ASSERT_EQ(node.own.value().largestAbsolute + node.inherited.value().largestAbsolute, 0)
                << seed << node.node;
        if (clean.nodes.empty())
            continue;
        const NodeError& victim = clean.nodes[random() % clean.nodes.size()];
        // Scaling a view would change the tensor behind it.
        if (!victim.op.starts_with("aten.add.") && !victim.op.starts_with("aten.mul"))
            continue;
        TamperingConverter faulty(reference, scaling(victim.node, 1.01));
        EXPECT_EQ(measureNodes(model, faulty, reference, {}, {}).suspects.at(0), victim.node) << seed;
        ++traced;
    }
    EXPECT_GE(traced, 3);
}

TEST_F(Numerics, RanksTheContributorsOfABuildUp) {
    const Diagnosis diagnosis = diagnoseWith(layers(12), scaling([](const std::string& name) {
                                                 return name == "sin_7"           ? 1.00012
                                                        : name == "sin_3"         ? 1.00008
                                                        : name.starts_with("sin") ? 1.00004
                                                                                  : 1;
                                             }));
    EXPECT_EQ(diagnosis.cause, Diagnosis::Cause::BuildUp);
    EXPECT_THAT(std::span(diagnosis.suspects).first(2), ElementsAre("sin_7", "sin_3"));
    EXPECT_NEAR(errorOf(diagnosis, "sin_7").share, 36.0 / (36 + 16 + 10 * 4), 0.01);
}

TEST_F(Numerics, BlamesASmallErrorThatATightToleranceFinds) {
    const Diagnosis diagnosis = diagnoseWith(layers(3), scaling("sin_1", 1.00002), {.rtol = 1e-6});
    EXPECT_EQ(diagnosis.cause, Diagnosis::Cause::Operator);
    EXPECT_THAT(diagnosis.suspects, ElementsAre("sin_1"));
}

TEST_F(Numerics, CopesWithAConverterThatRefusesTaps) {
    const auto limitedTo = [](size_t outputs) {
        return both(scaling("sin_10", 1.01), [=](Graph& graph) { return graph.outputs.size() <= outputs; });
    };
    const Diagnosis coarse = diagnoseWith(layers(20), limitedTo(10));
    EXPECT_THAT(coarse.suspects, AllOf(Contains("sin_10"), SizeIs(Le(5))));
    const Diagnosis blind = diagnoseWith(layers(20), limitedTo(1));
    EXPECT_EQ(blind.cause, Diagnosis::Cause::Unknown);
    EXPECT_THAT(describe(blind), ElementsAre(HasSubstr("too many outputs")));
}

TEST_F(Numerics, FindsAFusionThatTapsSwitchOff) {
    Sketch sketch(Tensor(DType::Float32, {16, 16}, wave().storage()));
    std::string value = "x";
    for (int layer = 0; layer < 3; ++layer) {
        value = sketch.add(fmt::format("mm_{}", layer), "mm.default", value, {{"mat2", ValueRef{"x"}}});
        value = sketch.add(fmt::format("tanh_{}", layer), "tanh.default", value);
    }
    const Diagnosis diagnosis = diagnoseWith(sketch.returning(value), [](Graph& graph) {
        return GraphIndex(graph).isOutput("mm_1") || scaling("tanh_1", 1.1)(graph);
    });
    EXPECT_THAT(diagnosis.suspects, ElementsAre("tanh_1", "mm_1"));
    EXPECT_THAT(describe(diagnosis), Contains(HasSubstr("fusion")));
}

TEST_F(Numerics, Float64ExcusesRoundingAndNothingMore) {
    Sketch sketch;
    sketch.add("up", "add.Tensor", "x", {{"other", 1e5}});
    const Model model = sketch.returning(sketch.add("down", "sub.Tensor", "up", {{"other", 1e5}}));
    const Tampering otherOffset = both(setting("up", 1, 2e5), setting("down", 1, 2e5));
    expectExcused(checkWith(model, otherOffset), Excuse::Rounding, "float64");
    EXPECT_TRUE(checkWith(model, otherOffset, {.tolerance = {.rtol = 1e-4}}).failure);
    EXPECT_TRUE(checkWith(model, both(otherOffset, scaling("down", 1.1))).failure);
}

TEST_F(Numerics, ExcusesATieButNotAWrongChoice) {
    Sketch sketch(floats({1, 3, 2, 3}));
    sketch.add("argmax", "argmax.default", "x", {}, ValueType::tensor(DType::Int64, {}));
    const Model direct = sketch.returning("argmax");
    sketch.add("cast", "to.dtype", "argmax", {{"dtype", DType::Float32}},
               ValueType::tensor(DType::Float32, {}));
    const Model indirect = sketch.returning(sketch.times("used", "cast", 2));

    const Tampering prefersLast = nudging("argmax", floats({0, 0, 0, 0.1F}));
    expectExcused(checkWith(direct, prefersLast), Excuse::Tie, "argmax");
    EXPECT_EQ(conversions, 1);
    expectExcused(checkWith(indirect, prefersLast), Excuse::Tie, "argmax");
    EXPECT_TRUE(checkWith(indirect, both(prefersLast, scaling("used", 1.01))).failure);
    for (const Model& model : {direct, indirect})
        EXPECT_TRUE(checkWith(model, nudging("argmax", floats({0, 0, 2, 0}))).failure);
}

TEST_F(Numerics, AStableSortHasNoTies) {
    for (const bool isStable : {false, true}) {
        Sketch sketch(Tensor(DType::Float32, {3, 2}, floats({5, 1, 5, 2, 0, 3}).storage()));
        const Model model = sketch.returning(sketch.add("argsort", "argsort.stable", "x",
                                                        {{"stable", isStable}, {"dim", int64_t{0}}},
                                                        ValueType::tensor(DType::Int64, {3, 2})));
        const Tensor offset(DType::Float32, {3, 2}, floats({0.1F, 0, 0, 0, 0, 0}).storage());
        EXPECT_EQ(checkWith(model, nudging("argsort", offset)).failure.has_value(), isStable);
    }
}

TEST_F(Numerics, ExcusesAThresholdThatRoundingCrosses) {
    Sketch sketch(floats({0.5, 1, 2}));
    const Model model = sketch.returning(sketch.add("floor", "floor.default", sketch.times("mul", "x", 2)));
    expectExcused(checkWith(model, scaling("mul", 0.999999)), Excuse::Tie, "floor");
    EXPECT_TRUE(checkWith(model, nudging("floor", floats({-1e-6F}))).failure);
}

TEST_F(Numerics, ChecksAroundARandomOperator) {
    const auto withDropout = [](bool trains) {
        Sketch sketch;
        sketch.add("dropout", "dropout.default", sketch.times("before", "x", 2),
                   {{"p", 0.5}, {"train", trains}});
        return sketch.returning(sketch.times("after", "dropout", 2));
    };
    expectExcused(checkWith(withDropout(true), kFaithful), Excuse::Randomness, "dropout");
    expectExcused(checkWith(withDropout(true), [](Graph& graph) { return graph.outputs.size() == 1; }),
                  Excuse::Randomness, "unchecked");
    for (const std::string node : {"before", "after"})
        EXPECT_THAT(diagnoseWith(withDropout(true), scaling(node, 1.01)).suspects, ElementsAre(node));
    EXPECT_TRUE(checkWith(withDropout(false), setting("dropout", 2, true)).failure);
}

TEST_F(Numerics, TellsStepsThatAddUpFromAWrongScale) {
    Sketch sketch;
    sketch.times("gain", sketch.snap("a", "x", 0.01), 0.9);
    const Model model = sketch.returning(
        sketch.snap("b", sketch.add("sin", "sin.default", sketch.times("steep", "gain", 5)), 0.01));
    const Tampering roundsOtherwise = nudging("q_a", floats({0.001F}));
    expectExcused(checkWith(model, roundsOtherwise), Excuse::Quantisation, "dq_a");
    for (const std::string node : {"q_a", "dq_a", "q_b", "dq_b"}) {
        const Diagnosis diagnosis = diagnoseWith(model, both(roundsOtherwise, setting(node, 1, 0.0105)));
        EXPECT_THAT(diagnosis.suspects, ElementsAre(node));
    }
    EXPECT_TRUE(checkWith(model, both(setting("q_a", 1, 0.02), setting("dq_a", 1, 0.02))).failure);
}

TEST_F(Numerics, JudgesAQuantisedModelWithoutTapsByItsNoise) {
    Sketch sketch;
    sketch.times("steep", sketch.snap("a", "x", 0.01), 5);
    const Model model = sketch.returning(sketch.snap("b", sketch.add("sin", "sin.default", "steep"), 0.01));
    const Tampering blind =
        both(nudging("q_a", floats({0.001F})), [](Graph& graph) { return graph.outputs.size() == 1; });
    expectExcused(checkWith(model, blind), Excuse::Quantisation, "moves as far");
    EXPECT_TRUE(checkWith(model, blind, {.tolerance = {.rtol = 1e-4}}).failure);
    EXPECT_TRUE(checkWith(model, both(blind, setting("dq_b", 1, 0.0102))).failure);
    EXPECT_TRUE(checkWith(model, both(blind, setting("dq_a", 1, 0.0105))).failure);
}

TEST_F(Numerics, DistrustsATapThatTheOutputsContradict) {
    Sketch sketch;
    const Model model =
        sketch.returning(sketch.times("c", sketch.times("b", sketch.times("a", "x", 2), 2), 2));
    const Diagnosis diagnosis = diagnoseWith(model, both(scaling("c", 1.01), [](Graph& graph) {
                                                 for (Output& output : graph.outputs) {
                                                     if (output.value.toValueName() == "a")
                                                         output.value = ValueRef{"x"};
                                                 }
                                                 return true;
                                             }));
    EXPECT_THAT(diagnosis.suspects, ElementsAre("c"));
    EXPECT_THAT(diagnosis.notes, ElementsAre(HasSubstr("what it returns for a")));
}

TEST_F(Numerics, DoesNotBlameAFaultThatOnlyTapsBringOut) {
    const Diagnosis diagnosis = diagnoseWith(layers(3), [](Graph& graph) {
        return scaling([isTapped = graph.outputs.size() > 1](const std::string& name) {
            return name == "sin_2" ? 1.01 : name.starts_with("sin") && isTapped ? 0.5 : 1;
        })(graph);
    });
    EXPECT_EQ(diagnosis.cause, Diagnosis::Cause::Unknown);
    EXPECT_THAT(diagnosis.notes, ElementsAre(HasSubstr("at sin_0 only if that is returned")));
}

TEST_F(Numerics, OtherInputsShowAFaultThatTheExampleHides) {
    Sketch sketch(floats(std::vector<float>(8, 0)));
    const Model model = sketch.returning(sketch.times("mul", "x", 2));
    EXPECT_FALSE(checkWith(model, scaling("mul", 2)).failure);
    const Verdict verdict = checkWith(model, scaling("mul", 2), {.inputSets = 3});
    EXPECT_EQ(conversions, 1);
    EXPECT_THAT(verdict.summary(), HasSubstr("on seeded inputs 2"));
    EXPECT_TRUE(checkWith(verdict.withFailingInputs.value(), scaling("mul", 2)).failure);
}

TEST_F(Numerics, SkipsInputsThatPyTorchCannotTake) {
    Sketch sketch(floats(std::vector<float>(8, 1)));
    const Verdict verdict =
        checkWith(sketch.returning(sketch.add("log", "log.default", "x")), kFaithful, {.inputSets = 2});
    EXPECT_FALSE(verdict.failure);
    EXPECT_THAT(verdict.otherInputs, ElementsAre(Field(&Verdict::InputSet::whySkipped, HasSubstr("NaN"))));
}

TEST_F(Numerics, TriesDynamicSizesAtTheirBounds) {
    const Model model = Model::open(test::featureProgram("dynamic_batch_and_size"));
    const Shape example = tensorsIn(model.inputs()).at(0).shape();
    std::vector<Shape> shapes;
    TamperingConverter converter(reference, kFaithful);
    converter.refusesToRun = [&](const RunRequest& request) {
        return shapes.emplace_back(request.inputs.at(0).shape())[0] > example[0];
    };
    const Verdict verdict = check(model, converter, reference, {.inputSets = 2}, {});
    EXPECT_THAT(shapes, ElementsAre(example, example, Shape{1, 3, 8, 8}, Shape{8, 3, 64, 8}));
    EXPECT_EQ(verdict.failure.value().kind, Failure::Kind::Run);
    EXPECT_EQ(tensorsIn(verdict.withFailingInputs.value().inputs()).at(0).shape(), shapes.back());
}

TEST(SimilarInputs, ChangeTokensAndKeepMasks) {
    const Model model = Model::open(test::corpusFile("minilm.pt2"));
    const std::vector<Tensor> own = tensorsIn(model.inputs());
    const std::vector<Tensor> other = tensorsIn(makeSimilarInputs(model.program(), 2, {}));
    EXPECT_THAT(other.at(0).toInts(), AllOf(Ne(own[0].toInts()), Each(AllOf(Ge(0), Lt(30522)))));
    EXPECT_EQ(other.at(1).toInts(), own[1].toInts());
    EXPECT_THAT(planInputSets(model.program(), 3), SizeIs(2));
}

} // namespace
} // namespace fxsleuth::minifier
