#include "core/builtin/passes/refusals.h"

#include "core/graph/bodies.h"
#include "core/graph/graph_index.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"

#include <algorithm>
#include <unordered_set>

namespace fxsleuth::builtin {

Failure describeRefusals(const Program& program, const std::string& stage, std::vector<Refusal> refusals) {
    const GraphIndex index(program.graph);
    const auto positionOf = [&](const Refusal& refusal) {
        return refusal.node.origins.empty() ? std::nullopt : index.findNode(refusal.node.origins.front());
    };
    std::ranges::stable_sort(refusals, {}, positionOf);

    Failure failure{.stage = stage, .type = "unsupported"};
    std::unordered_set<std::string> said;
    for (const Refusal& refusal : refusals) {
        std::string text = printable(refusal.reason);
        if (const std::optional<size_t> position = positionOf(refusal)) {
            const Node& node = program.graph.nodes[*position];
            if (failure.nodes.empty())
                failure.op = node.op;
            if (failure.nodes.empty() || failure.nodes.back() != node.name)
                failure.nodes.push_back(node.name);
            else if (bodiesOf(node).empty())
                continue;
            if (!bodiesOf(node).empty() && bodiesOf(refusal.node).empty())
                text = fmt::format("at {} in its body, {}",
                                   printable(replaceAll(refusal.node.op, kDeclinedPrefix, "")), text);
            text = fmt::format("node {} ({}): {}", printable(node.name), printable(node.op), text);
            if (const std::optional<SourceFrame> line = userSourceLine(refusal.node))
                text += "\n  at " + printable(formatSourceLine(*line));
        }
        if (said.insert(text).second)
            failure.message += (failure.message.empty() ? "" : "\n") + text;
    }
    return failure;
}

void markDeclined(Node& node, const std::string& reason) {
    node.op.insert(0, kDeclinedPrefix);
    node.arguments.push_back({"reason", reason, NamedArgument::Passing::Keyword});
}

void refuse(Node& node, const std::string& reason, PassContext& context) {
    context.refusals.push_back({node, reason});
    markDeclined(node, reason);
}

} // namespace fxsleuth::builtin
