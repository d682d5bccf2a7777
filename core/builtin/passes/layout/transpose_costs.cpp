#include "core/builtin/passes/layout/minimum_cut.h"
#include "core/builtin/passes/layout/orders.h"
#include "core/builtin/passes/layout/reorderings.h"
#include "core/builtin/tfl/tfl.h"

#include <algorithm>

// A node on the source's side of the cut is reordered, and one on the sink's side stays as it is.
namespace fxsleuth::builtin {
namespace {

/// Any transpose is an operator, even one that only moves axes of size 1. That settles ties.
constexpr int64_t kOperatorCost = 1;
constexpr double kByteCost = 16;
constexpr double kHighestCost = 0x1p42;
/// For a size that depends on the data.
constexpr int64_t kGuessedSize = 16;

int64_t costOfMoving(const ValueType& type) {
    double cost = kByteCost * static_cast<double>(sizeOf(type.dtype));
    for (const int64_t size : type.shape)
        cost *= static_cast<double>(size == kUnknownSize ? kGuessedSize : size);
    return static_cast<int64_t>(tfl::takes("TRANSPOSE", type.dtype) ? std::min(cost, kHighestCost)
                                                                    : kHighestCost);
}

/// A node that writes or reads a value, and the order that it does so in if it is reordered.
struct Party {
    size_t vertex;
    Shape order;
};

/// Charges once for each order that a reader needs and the writer does not give.
void chargeTransposes(FlowNetwork& network, const Party& writer, const std::vector<Party>& readers,
                      int64_t cost) {
    if (!std::ranges::is_sorted(writer.order)) {
        const size_t restored = network.addVertex();
        network.addEdge(writer.vertex, restored, cost);
        for (const auto& [vertex, order] : readers)
            network.addEdge(restored, std::ranges::is_sorted(order) ? FlowNetwork::kSink : vertex,
                            FlowNetwork::kUnlimited);
    }
    std::map<Shape, size_t> copies;
    for (const auto& [vertex, order] : readers) {
        if (std::ranges::is_sorted(order))
            continue;
        const auto [copy, isNew] = copies.try_emplace(order);
        if (isNew) {
            copy->second = network.addVertex();
            network.addEdge(copy->second, order == writer.order ? writer.vertex : FlowNetwork::kSink, cost);
        }
        network.addEdge(vertex, copy->second, FlowNetwork::kUnlimited);
    }
}

class CostModel {
public:
    CostModel(const Reorderings& reorderings, const Graph& graph, const GraphIndex& index)
        : m_reorderings(reorderings), m_graph(graph), m_index(index) {
        for (const std::optional<Reordering>& reordering : reorderings) {
            if (!reordering)
                m_vertices.push_back(FlowNetwork::kSink);
            else
                m_vertices.push_back(reordering->isRequired() ? FlowNetwork::kSource : m_network.addVertex());
        }
        for (size_t i = 0; i < reorderings.size(); ++i) {
            if (reorderings[i])
                chargeNode(i);
        }
    }

    std::vector<bool> findReordered() {
        const std::vector<bool> isWithSource = m_network.cut();
        std::vector<bool> isReordered;
        isReordered.reserve(m_vertices.size());
        for (const size_t vertex : m_vertices)
            isReordered.push_back(isWithSource[vertex]);
        return isReordered;
    }

private:
    void chargeNode(size_t position) {
        const Node& node = m_graph.nodes[position];
        const auto charge = [&](const std::string& value) { chargeValue(value); };
        std::ranges::for_each(node.results, charge);
        for (const NamedArgument& argument : node.arguments)
            argument.value.forEachValue(charge);

        // The model's own permutation vanishes if it is reordered, and is a transpose like ours otherwise.
        if (node.op == "aten.permute.default") {
            const ValueType& type = m_graph.typeOf(node.argument("self").toValueName());
            const bool isFree =
                std::ranges::is_sorted(essentialOrder(node.argument("dims").toInts(), sizesOf(type)));
            m_network.addEdge(FlowNetwork::kSource, m_vertices[position],
                              kOperatorCost + (isFree ? 0 : costOfMoving(type)));
        }
    }

    /// Lowering permutes the integers behind a dequantised weight.
    bool isConstant(const std::string& value) const {
        const std::optional<size_t> producer = m_index.producerOf(value);
        if (producer && m_graph.nodes[*producer].op.starts_with("quantized_decomposed.dequantize"))
            return isConstant(m_graph.nodes[*producer].arguments.at(0).value.toValueName());
        return m_graph.findWeight(value) != nullptr;
    }

    void chargeValue(const std::string& value) {
        const ValueType& type = m_graph.typeOf(value);
        if (type.shape.size() < 2 || isConstant(value) || !m_charged.insert(value).second)
            return;
        Party writer{FlowNetwork::kSink, {}};
        const std::optional<size_t> producer = m_index.producerOf(value);
        if (producer && m_reorderings[*producer])
            writer = {m_vertices[*producer], m_reorderings[*producer]->resultOrder};
        std::vector<Party> readers = readersOf(value, std::ssize(type.shape));

        // A transpose just after a linear layer would keep an activation from fusing with it.
        const bool partsLayer = producer && m_graph.nodes[*producer].op == "aten.linear.default";
        chargeTransposes(m_network, writer, readers, kOperatorCost * (partsLayer ? 2 : 1));

        const Sizes shape = sizesOf(type);
        writer.order = essentialOrder(writer.order, shape);
        for (Party& reader : readers)
            reader.order = essentialOrder(reader.order, shape);
        chargeTransposes(m_network, writer, readers, costOfMoving(type));
    }

    std::vector<Party> readersOf(const std::string& value, int64_t rank) const {
        std::vector<Party> readers;
        if (m_index.isOutput(value))
            readers.push_back({FlowNetwork::kSink, {}});
        for (const size_t user : m_index.usersOf(value)) {
            const Node& node = m_graph.nodes[user];
            if (!m_reorderings[user]) {
                if (node.op != "aten.sym_size.int")
                    readers.push_back({FlowNetwork::kSink, {}});
                continue;
            }
            for (size_t i = 0; i < node.arguments.size(); ++i) {
                node.arguments[i].value.forEachValue([&](const std::string& operand) {
                    if (operand == value)
                        readers.push_back({m_vertices[user], m_reorderings[user]->orderOf(i, rank)});
                });
            }
        }
        return readers;
    }

    const Reorderings& m_reorderings;
    const Graph& m_graph;
    const GraphIndex& m_index;
    FlowNetwork m_network;
    std::vector<size_t> m_vertices;
    std::unordered_set<std::string_view> m_charged;
};

} // namespace

void keepCheapest(Reorderings& reorderings, const Graph& graph, const GraphIndex& index) {
    const std::vector<bool> isReordered = CostModel(reorderings, graph, index).findReordered();
    for (size_t i = 0; i < reorderings.size(); ++i) {
        if (!isReordered[i])
            reorderings[i].reset();
    }
}

} // namespace fxsleuth::builtin
