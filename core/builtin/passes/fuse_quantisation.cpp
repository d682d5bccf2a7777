// Each operator that can work in int8 takes the integers behind its operands, and its result is dequantised
// again. A QUANTIZE of that finds the integers, and the conversions between them become dead code.
#include "core/builtin/origins.h"
#include "core/builtin/passes/int8_kernels.h"
#include "core/builtin/passes/int8_tidying.h"
#include "core/builtin/passes/passes.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth::builtin {
namespace {

using namespace tfl;
using Grids = std::unordered_map<std::string, std::shared_ptr<const QuantisationGrid>>;

/// The grid to which all that is ever made of a value gets rounded, or null. Such a value may be rounded
/// early.
Grids findDestinations(const Graph& graph) {
    Grids destinations;
    const auto note = [&](const std::string& value, const std::shared_ptr<const QuantisationGrid>& grid) {
        auto& known = destinations.emplace(value, grid).first->second;
        if (known && !(grid && isSameGrid(*known, *grid)))
            known = nullptr;
    };
    for (const Output& output : graph.outputs)
        output.value.forEachValue([&](const std::string& value) { note(value, nullptr); });
    for (size_t i = graph.nodes.size(); i-- > 0;) {
        const Node& node = graph.nodes[i];
        if (node.op == "tfl.SHAPE")
            continue;
        std::shared_ptr<const QuantisationGrid> grid;
        if (node.results.size() == 1) {
            const ValueType& result = graph.typeOf(node.results[0]);
            if (node.op == "tfl.QUANTIZE" && result.dtype == DType::Int8)
                grid = result.quantisation;
            else if (int8::asSelection(node))
                grid = destinations[node.results[0]];
        }
        for (const std::string& operand : node.operands())
            note(operand, grid);
    }
    return destinations;
}

Value roundConstant(const Value& x, const QuantisationGrid& grid) {
    std::vector<int8_t> integers;
    for (const double number : x.constant()->toDoubles()) {
        require(!std::isnan(number), "a constant holds NaN");
        const double steps =
            std::nearbyint(number / grid.scales[0]) + static_cast<double>(grid.zeroPoints[0]);
        integers.push_back(static_cast<int8_t>(std::clamp<double>(steps, INT8_MIN, INT8_MAX)));
    }
    return quantisedConstant(*x.builder, Tensor::of(x.shape, std::move(integers)), grid,
                             x.builder->weightBehind(x.name));
}

/// Transposes or reshapes a quantised constant, and the axis of its scales with it.
Value moveWeight(const Call& call, const Value& weight) {
    QuantisationGrid grid = *gridOf(weight);
    const bool isPerChannel = grid.scales.size() > 1;
    Value moved;
    if (call.node.op == "tfl.TRANSPOSE") {
        const Tensor* order = call.tensor(1).constant();
        require(order != nullptr, "its order is not constant");
        moved = transpose(weight, order->toInts());
        grid.axis = isPerChannel ? inversePermutation(order->toInts()).at(grid.axis) : 0;
    } else {
        moved = reshape(weight, call.shape());
        const Size before = product(subShape(weight.shape, 0, grid.axis));
        const auto holdsChannels = [&](int64_t axis) {
            return axis < moved.rank() && moved.shape[axis] == grid.scales.size() &&
                   product(subShape(moved.shape, 0, axis)) == before;
        };
        for (grid.axis = 0; isPerChannel && !holdsChannels(grid.axis); ++grid.axis)
            require(grid.axis < moved.rank(), "it splits or merges the channels");
    }
    return quantisedConstant(call.builder, *moved.constant(), grid, call.builder.weightBehind(weight.name));
}

/// Calibration gives the result of a ReLU a grid that ends at its bounds anyway.
bool isIdleClamp(const Node& node, const QuantisationGrid& grid) {
    return grid.zeroPoints[0] == INT8_MIN &&
           (node.op == "tfl.RELU" || (node.op == "tfl.RELU6" && std::round(6 / grid.scales[0]) >= UINT8_MAX));
}

class Fuser {
public:
    explicit Fuser(const Graph& graph) : m_destinations(findDestinations(graph)) {}

    std::optional<Values> fuse(const Call& call) {
        if (call.node.op == "tfl.QUANTIZE" && call.dtype() == DType::Int8)
            return absorb(call);
        if (call.node.op == "tfl.SHAPE")
            return measure(call);
        const auto isQuantised = [&](const std::string& name) {
            return int8Behind(call.builder.value(name)).has_value();
        };
        if (std::ranges::none_of(call.node.operands(), isQuantised) || call.dtype() != DType::Float32)
            return std::nullopt;
        inheritFromWeights(call);
        const std::optional<Value> first = int8Behind(call.input());
        if (first && first->constant() != nullptr) {
            if (call.node.op == "tfl.TRANSPOSE" || call.node.op == "tfl.RESHAPE")
                return dequantise(moveWeight(call, *first));
            if (call.node.op == "tfl.GATHER" && gridOf(*first)->scales.size() > 1 &&
                isSymmetricFilter(*first, 0))
                return lookUpRows(call, *first);
        }
        const QuantisationGrid* destination =
            call.node.results.size() == 1 ? m_destinations[call.node.results[0]].get() : nullptr;
        if (const std::optional<int8::Selection> selection = int8::asSelection(call.node))
            return select(call, *selection, destination);
        require(destination != nullptr, "its result is not quantised");
        return addInt8(call, int8::computeOn(call, *destination), *destination);
    }

    /// Gives each operator the origins of the QUANTIZE nodes whose work it has taken over.
    void passOnOrigins(Graph& graph) const {
        for (Node& node : graph.nodes) {
            for (const std::string& result : node.results) {
                for (auto [entry, end] = m_absorbed.equal_range(result); entry != end; ++entry)
                    mergeOrigins(node, entry->second);
            }
        }
    }

private:
    Value absorb(const Call& call) {
        const Value integers = int8::requantise(int8::activationBehind(call.input()),
                                                *gridOf(call.builder.value(call.node.results[0])));
        m_absorbed.emplace(integers.name, call.node);
        return integers;
    }

    static Value measure(const Call& call) {
        std::vector<NamedArgument> arguments = call.node.arguments;
        arguments[0].value = int8::activationBehind(call.input());
        return call.builder.add(call.node.op, std::move(arguments), call.dtype(), call.shape());
    }

    void inheritFromWeights(const Call& call) {
        m_source = call.node;
        for (const std::string& operand : call.node.operands()) {
            const std::optional<Value> integers = int8Behind(call.builder.value(operand));
            if (integers && integers->constant() != nullptr)
                mergeOrigins(m_source, *call.builder.producerOf(operand));
        }
        call.builder.setSource(m_source);
    }

    static Values select(const Call& call, const int8::Selection& selection,
                         const QuantisationGrid* destination) {
        const bool rounds = destination != nullptr && (selection.clamps || selection.operands.size() > 1);
        require(rounds || !selection.clamps, "its bound may lie between two steps");
        const QuantisationGrid grid =
            rounds ? *destination : *gridOf(int8::activationBehind(call.tensor(selection.operands[0])));
        std::vector<NamedArgument> arguments = call.node.arguments;
        for (const size_t position : selection.operands) {
            const Value x = call.tensor(position);
            if (rounds && x.constant() != nullptr) {
                arguments[position].value = roundConstant(x, grid);
                continue;
            }
            const Value integers = int8::activationBehind(x);
            require(rounds || isSameGrid(*gridOf(integers), grid), "its operands have different grids");
            arguments[position].value = int8::requantise(integers, grid);
        }
        if (isIdleClamp(call.node, grid))
            return dequantise(call.builder.value(arguments[0].value.toValueName()));
        return addInt8(call, std::move(arguments), grid);
    }

    static Values addInt8(const Call& call, std::vector<NamedArgument> arguments,
                          const QuantisationGrid& grid) {
        std::vector<ValueType> types;
        for (size_t i = 0; i < call.node.results.size(); ++i) {
            types.push_back(tensorType(DType::Int8, call.shape(i)));
            types.back().quantisation = std::make_shared<const QuantisationGrid>(grid);
        }
        Values results;
        for (const std::string& name : call.builder.add(call.node.op, std::move(arguments), std::move(types)))
            results.push_back(dequantise(call.builder.value(name)));
        return results;
    }

    Grids m_destinations;
    std::unordered_multimap<std::string, Node> m_absorbed;
    Node m_source;
};

} // namespace

bool fuseQuantisation(Graph& graph, PassContext& context) {
    if (std::ranges::none_of(graph.types,
                             [](const auto& entry) { return entry.second.quantisation != nullptr; }))
        return false;
    Fuser fuser(graph);
    const bool hasFused = rewrite(graph, [&](const Call& call) { return fuser.fuse(call); });
    fuser.passOnOrigins(graph);
    removeDeadCode(graph, context);
    int8::fuseClamps(graph);
    if (!context.isBody)
        int8::quantiseInterface(graph);
    return removeDeadCode(graph, context) || hasFused;
}

} // namespace fxsleuth::builtin
