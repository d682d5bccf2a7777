#include "tests/minifier/faults.h"

#include "core/graph/graph_index.h"
#include "tests/minifier/programs.h"

namespace fxsleuth::test {
namespace {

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

} // namespace

Fault faultAt(const std::vector<std::string>& names, const Failure& failure) {
    return [=](const Graph& graph) {
        const GraphIndex index(graph);
        const auto isKept = [&](const std::string& name) { return index.findNode(name).has_value(); };
        return std::ranges::all_of(names, isKept) ? std::optional(failure) : std::nullopt;
    };
}

Model chain() {
    ProgramBuilder builder;
    std::string value = "x";
    for (int i = 0; i < 20; ++i)
        value = builder.call("neg.default", value);
    return Model::store(builder.returning({value}));
}

Fault firstOf(const std::vector<Fault>& faults) {
    return [=](const Graph& graph) -> std::optional<Failure> {
        for (const Fault& fault : faults) {
            if (auto failure = fault(graph))
                return failure;
        }
        return std::nullopt;
    };
}

minifier::HuntSettings nodesOnly() {
    return {.inputSets = 1, .shrinks = false, .replays = false, .jobs = 1};
}

minifier::HuntResult huntWith(const Fault& fault, const minifier::HuntSettings& settings, const Model& model,
                              const minifier::HuntObserver& observer, const std::stop_token& stop) {
    const auto makePredicate = [&] {
        return minifier::makeConverterPredicate(std::make_unique<FaultyConverter>(fault), settings);
    };
    return minifier::hunt(model, settings, makePredicate, observer, stop);
}

} // namespace fxsleuth::test
