#include "viewers/navigation/details_facts.h"

#include "core/artifact/artifact.h"
#include "core/graph/print.h"
#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "viewers/navigation/rich_text.h"

#include <QLocale>

namespace fxsleuth::viewers {
namespace {

using namespace rich;

constexpr size_t kMaxFacts = 24;

std::string grouped(double count) {
    return QLocale(QLocale::English).toString(count, 'f', 0).toStdString();
}

} // namespace

QString describeModule(const Graph& graph, const std::vector<size_t>& nodes) {
    std::vector<ModuleFrame> shared;
    for (const size_t node : nodes) {
        const std::vector<ModuleFrame> stack = moduleStack(graph.nodes[node]);
        if (shared.empty())
            shared = stack;
        if (stack.empty())
            continue;
        const auto fork =
            std::ranges::mismatch(shared, stack, {}, &ModuleFrame::path, &ModuleFrame::path).in1;
        shared.erase(fork, shared.end());
        if (shared.empty())
            return {};
    }
    if (shared.empty())
        return {};
    const ModuleFrame& module = shared.back();
    return muted("   in ") + (module.path.empty() ? "" : span(module.path + "  ")) + muted(module.type);
}

QStringList describeFacts(const Node& node) {
    std::vector<std::pair<std::string, std::string_view>> facts;
    if (!node.metadata || !node.metadata->contains(kPositionKey))
        return {};
    for (const auto& [key, text] : *node.metadata) {
        for (const std::string_view line : split(text, '\n')) {
            if (key != "nn_module_stack")
                facts.emplace_back(replaceAll(key, "_", " ") + "  ", line);
        }
    }
    return firstOf(facts, kMaxFacts, [](const auto& fact) { return muted(fact.first) + span(fact.second); });
}

QStringList describeWeights(const Graph& graph) {
    // Sizes from a file may be too large for an integer.
    std::map<std::pair<InputKind, DType>, std::pair<size_t, double>> totals;
    size_t missing = 0;
    size_t bytes = 0;
    for (const Input& input : graph.inputs) {
        if (!input.isWeight())
            continue;
        const ValueType& type = graph.typeOf(input.name);
        double count = 1;
        for (const int64_t size : type.shape)
            count *= static_cast<double>(std::max<int64_t>(size, 0));
        auto& [tensors, elements] = totals[{input.kind, type.dtype}];
        ++tensors;
        elements += count;
        const Tensor* data = graph.findWeight(input.name);
        missing += data == nullptr ? 1 : 0;
        bytes += data == nullptr ? 0 : data->byteSize();
    }
    QStringList lines;
    for (const auto& [kind, total] : totals) {
        lines += span(grouped(total.second) + " ") + span(infoOf(kind.second).shortName, colors().type) +
                 muted(" in " + countOf(total.first, nameOf(kind.first)));
    }
    if (bytes > 0)
        lines += span(formatSize(bytes)) + muted(" in all");
    if (missing > 0)
        lines += span(countOf(missing, "tensor") + " not saved in the file", colors().warning);
    return lines;
}

} // namespace fxsleuth::viewers
