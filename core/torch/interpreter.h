#pragma once

#include "core/graph/graph.h"
#include "core/torch/dispatch.h"

#include <c10/core/InferenceMode.h>

namespace fxsleuth::libtorch {

/// Runs graphs and nodes. It is also what a control-flow operator calls back to run its bodies.
class Interpreter {
public:
    using LookUp = std::function<c10::IValue(const std::string&)>;
    /// Hears of each node of a graph, with its flat results and the tensors that it wrote to.
    using NodeObserver =
        std::function<void(const Node&, const Values& results, const std::vector<at::Tensor>& written)>;
    /// May give the results of a node that has thrown.
    using StandIn = std::function<std::optional<Values>(const Node&)>;

    /// One value for each of the graph's inputs: its weights, tokens and the given user inputs. Throws Error.
    Values bindInputs(const Graph& graph, const std::vector<Datum>& userInputs);
    c10::IValue lend(const Datum& datum) { return m_lender.lend(datum); }

    /// Returns the graph's outputs. Throws Error that names the node.
    Values runGraph(const Graph& graph, const Values& inputs, const NodeObserver& observer = {},
                    const StandIn& standIn = {});
    /// Returns one value for each of the node's results. Throws Error.
    Values runNode(const Node& node, const LookUp& lookUp);
    /// Returns the operator's results, with lists flattened.
    Values call(const std::string& op, const std::vector<CallArgument>& arguments);

private:
    Values compute(const Node& node, const LookUp& lookUp);

    c10::InferenceMode m_inferenceMode;
    Lender m_lender;
    std::vector<at::Tensor> m_written;
    int m_depth = 0; ///< How many control-flow operators are running.
};

/// Appends the value, or if it is a list its items.
void appendFlat(Values& values, const c10::IValue& value);

} // namespace fxsleuth::libtorch
