#include "core/graph/graph_index.h"
#include "minifier/hunt.h"
#include "tests/minifier/programs.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

#include <set>

namespace fxsleuth::minifier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Fault = std::function<std::optional<Failure>(const Graph&)>;

/// Fails when its fault says so, at the step that the failure's kind names, and is otherwise the reference.
class FaultyConverter : public Converter {
public:
    explicit FaultyConverter(Fault fault) : m_fault(std::move(fault)) {}

    const ConverterSettings& settings() const override { return m_settings; }
    std::map<std::string, std::string> versions(const Limits& /*limits*/) override {
        return {{"faulty", "7"}};
    }
    void warmUpRuntime() override {}

    Conversion convert(const Model& model, const ConvertRequest& /*request*/,
                       const Limits& /*limits*/) override {
        validate(model.graph());
        m_model = model;
        m_failure = m_fault(model.graph());
        // As with the real converters, only nodes of the first method can be blamed.
        for (const Model& method : model.allMethods()) {
            if (m_failure || &method.graph() == &model.graph())
                continue;
            m_failure = m_fault(method.graph());
            if (m_failure)
                m_failure->op.clear();
        }
        if (m_failure && m_failure->kind == Failure::Kind::Convert)
            return {.failure = m_failure};
        return {.artifact = Artifact{.path = model.path()}};
    }

    Execution run(const Artifact& /*artifact*/, const RunRequest& /*request*/,
                  const Limits& limits) override {
        if (m_failure)
            return {.failure = m_failure};
        return {.outputs = tensorsIn(m_reference.run(*m_model, limits))};
    }

private:
    Fault m_fault;
    ConverterSettings m_settings{.name = "faulty"};
    Reference m_reference;
    std::optional<Model> m_model;
    std::optional<Failure> m_failure;
};

Fault faultAt(const std::vector<std::string>& names, const Failure& failure) {
    return [=](const Graph& graph) {
        const GraphIndex index(graph);
        const auto isKept = [&](const std::string& name) { return index.findNode(name).has_value(); };
        return std::ranges::all_of(names, isKept) ? std::optional(failure) : std::nullopt;
    };
}

/// neg, neg_1, ... neg_19.
Model chain() {
    test::ProgramBuilder builder;
    std::string value = "x";
    for (int i = 0; i < 20; ++i)
        value = builder.call("neg.default", value);
    return Model::store(builder.returning({value}));
}

HuntResult huntFor(const Fault& fault, PredicateSettings::Kind kind = PredicateSettings::Kind::Auto,
                   const Model& model = chain()) {
    const HuntSettings settings{.predicate = {.kind = kind}};
    return hunt(model, settings,
                [&] { return makeConverterPredicate(std::make_unique<FaultyConverter>(fault), settings); },
                {}, {});
}

const Failure kRejected{.stage = "lower", .message = "rejected"};
const Failure kCrashed{.kind = Failure::Kind::Run, .stage = "run", .message = "index out of range"};

TEST(Hunt, FindsFaultsPlantedInRandomGraphs) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        const Model model = Model::store(test::randomProgram(random, 30));
        std::vector<std::string> planted;
        for (size_t node = random() % 10; planted.size() <= seed % 3; node += 1 + random() % 10)
            planted.push_back(model.graph().nodes[node].name);
        const Fault fault = faultAt(planted, kRejected);

        const Culprit culprit = huntFor(fault, PredicateSettings::Kind::Auto, model).culprits.at(0);
        EXPECT_EQ(culprit.nodes, planted) << seed;
        EXPECT_TRUE(fault(Model::open(culprit.model.path()).graph())) << seed;
    }
}

TEST(Hunt, DropsAnInnocentMethodFirst) {
    const Model model = Model::open(test::featureProgram("cnn")).withOtherMethods({chain()});
    const Fault fault =
        faultAt({"neg_7"}, {.stage = "lower", .message = "rejected", .op = "aten.neg.default"});
    const Culprit culprit = huntFor(fault, PredicateSettings::Kind::Convert, model).culprits.at(0);
    EXPECT_THAT(culprit.nodes, ElementsAre("neg_7"));
    EXPECT_EQ(culprit.model.allMethods().size(), 1);
}

TEST(Hunt, AQuantisedOperatorKeepsItsBoundaries) {
    const Model model = Model::open(test::featureProgram("quantised"));
    const auto nodesFor = [&](const std::string& node) {
        return huntFor(faultAt({node}, kRejected), PredicateSettings::Kind::Auto, model).culprits.at(0).nodes;
    };
    EXPECT_EQ(nodesFor("conv2d").size(), model.graph().nodes.size());
    EXPECT_THAT(nodesFor("dequantize_per_channel"), ElementsAre("dequantize_per_channel"));
    EXPECT_THAT(nodesFor("dequantize_per_tensor"),
                ElementsAre("quantize_per_tensor", "dequantize_per_tensor"));
}

TEST(Hunt, ACompositeKeepsAllItsMarkersOrNone) {
    test::ProgramBuilder builder;
    std::string value = "x";
    for (const std::string id : {"first", "second"}) {
        for (const bool isInput : {true, false}) {
            value = builder.call(
                "mark_tensor.default", builder.call("neg.default", value),
                {{"name", std::string("odml.norm")}, {"pos", int64_t{0}}, {"id", id}, {"is_input", isInput}});
        }
    }
    Program program = builder.returning({value});
    for (Node& node : program.graph.nodes) {
        if (node.name.starts_with("mark_tensor")) {
            node.op = "litert_torch.mark_tensor.default";
            node.arguments[0].name = "x";
        }
    }
    const Model model = Model::store(program);
    const auto nodesFor = [&](const std::string& node) {
        return huntFor(faultAt({node}, kRejected), PredicateSettings::Kind::Auto, model).culprits.at(0).nodes;
    };
    EXPECT_THAT(nodesFor("mark_tensor_2"), ElementsAre("mark_tensor_2", "neg_3", "mark_tensor_3"));
    EXPECT_THAT(nodesFor("neg_3"), ElementsAre("neg_3"));
}

TEST(Hunt, AnErrorKeepsTheBestSoFar) {
    const HuntResult result = huntFor([](const Graph& graph) {
        if (graph.nodes.size() < 10)
            throw Error("the disk is full");
        return std::optional(kRejected);
    });
    EXPECT_EQ(result.culprits.at(0).nodes.size(), 10);
    EXPECT_THAT(result.note, HasSubstr("the disk is full"));
}

TEST(Hunt, FindsARunTimeFailure) {
    for (const auto kind : {PredicateSettings::Kind::Auto, PredicateSettings::Kind::Run}) {
        const HuntResult result = huntFor(faultAt({"neg_6", "neg_7"}, kCrashed), kind);
        EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_6", "neg_7"));
        EXPECT_EQ(result.culprits[0].failure.kind, Failure::Kind::Run);
        EXPECT_EQ(result.judge, "faulty");
    }
}

TEST(Hunt, DoesNotDriftToAnotherFailure) {
    const Fault wanted = faultAt({"neg_15"}, kRejected);
    const Fault other = faultAt({"neg_2"}, {.stage = "lower", .message = "something else"});
    const HuntResult result =
        huntFor([&](const Graph& graph) { return wanted(graph) ? wanted(graph) : other(graph); });
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_15"));
}

TEST(Hunt, SaysWhyThereIsNothingToMinify) {
    const HuntResult passing = huntFor(faultAt({"neg_3"}, kCrashed), PredicateSettings::Kind::Convert);
    EXPECT_TRUE(passing.culprits.empty());
    EXPECT_EQ(passing.note, "faulty: the model converts, so there is nothing to minify");

    const HuntResult early = huntFor(faultAt({"neg_3"}, kRejected), PredicateSettings::Kind::Mismatch);
    EXPECT_TRUE(early.culprits.empty());
    EXPECT_THAT(early.note, HasSubstr("use the predicate convert"));
}

TEST(Hunt, KeepsAModelThatFailsOnlyAsExported) {
    const HuntResult result = huntFor([](const Graph& graph) {
        return graph.weights.contains("p_w") ? std::optional(kRejected) : std::nullopt;
    });
    EXPECT_EQ(result.culprits.at(0).nodes.size(), 20);
    EXPECT_THAT(result.note, HasSubstr("only as it was exported"));
}

TEST(Hunt, SaysSoIfTheReferenceCannotRunTheModel) {
    test::ProgramBuilder builder;
    const Model model = Model::store(builder.returning({builder.call("no_such_operator.default", "x")}));
    EXPECT_THAT([&] { huntFor(faultAt({}, kRejected), PredicateSettings::Kind::Auto, model); },
                ThrowsMessage<Error>(testing::AllOf(HasSubstr("reference"), HasSubstr("no_such_operator"))));
}

TEST(Hunt, CancellingKeepsTheBestSoFar) {
    std::stop_source stop;
    Progress last;
    const auto onProgress = [&](const Progress& progress) {
        last = progress;
        if (progress.trial == 2)
            stop.request_stop();
    };
    const HuntResult result = hunt(
        chain(), {},
        [] {
            return makeConverterPredicate(std::make_unique<FaultyConverter>(faultAt({"neg_3"}, kRejected)),
                                          {});
        },
        {.onTrial = onProgress}, stop.get_token());
    EXPECT_TRUE(result.wasCancelled);
    EXPECT_EQ(result.trials, 2);
    EXPECT_EQ(result.culprits.at(0).nodes, last.best);
    EXPECT_EQ(result.culprits[0].model.graph().nodes.size(), 10);
}

} // namespace
} // namespace fxsleuth::minifier
