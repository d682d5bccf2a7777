#include "core/graph/bodies.h"
#include "minifier/predicates/operator_query.h"
#include "minifier/predicates/predicate.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

bool hasSource(const Node& node) {
    return node.metadata && !node.metadata->empty();
}

/// A cut adds nodes that compute sizes or shield an input from a write. They alone have no source.
bool wasAddedByCut(const Node& node, const Graph& graph) {
    const bool isShield = node.op == "aten.clone.default" || node.op == "aten.as_strided.default";
    return node.name.starts_with("cut_size") ||
           (isShield && !hasSource(node) && std::ranges::any_of(graph.nodes, hasSource));
}

class OpPredicate : public Predicate {
public:
    OpPredicate(const std::string& name, TorchRelease release) : m_query(name), m_release(release) {}

    std::string judge() const override { return "graph"; }
    std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) override { return m_release; }

    Answer test(const Model& model, const Question& question, const Limits& /*limits*/) override {
        m_operators.clear();
        for (const Model& method : model.allMethods()) {
            for (const Node& node : method.graph().nodes) {
                if (!question.isWholeModel && wasAddedByCut(node, method.graph()))
                    continue;
                if (hasOperator(node)) {
                    return {.failure = Failure{.stage = "graph",
                                               .type = "op",
                                               .message = "the graph contains " + m_query.name(),
                                               .nodes = {node.name}}};
                }
            }
        }
        return {};
    }

    std::string explainAbsence(const Answer& /*answer*/) const override {
        return "graph: the model " + m_query.describeAbsence(m_operators);
    }

private:
    bool hasOperator(const Node& node) {
        bool isFound = false;
        forEachNodeWithin(node, [&](const Node& each) {
            // An operator that is known already did not match.
            if (m_operators.insert(each.op).second && m_query.matches(each.op))
                isFound = true;
        });
        return isFound;
    }

    OperatorQuery m_query;
    TorchRelease m_release;
    /// Those that the last test came across.
    std::set<std::string> m_operators;
};

} // namespace

std::unique_ptr<Predicate> makeOpPredicate(const std::string& name, TorchRelease release) {
    return std::make_unique<OpPredicate>(name, release);
}

} // namespace fxsleuth::minifier
