#include "core/builtin/operators/quantised/tables.h"
#include "core/builtin/tfl/grid.h"

// Decomposition leaves only grids that have a Storage. The program's own integers are plain tensors, which
// any operator may read; a CAST to the same type adds the grid or takes it away.
namespace fxsleuth::builtin {
namespace {

using namespace tfl;

QuantisationGrid gridOfCall(const Call& call, int64_t shift = 0) {
    return uniformGrid(static_cast<float>(call["scale"].toDouble()), call.integer("zero_point") + shift);
}

Value quantiseInput(const Call& call) {
    const int64_t lowest = call.integer("quant_min");
    const int64_t highest = call.integer("quant_max");
    const std::optional<Storage> storage = chooseStorage(lowest, highest, {call.integer("zero_point")});
    require(storage.has_value(), "LiteRT has no quantised type for its range");
    const DType dtype = storage->dtype;
    const QuantisationGrid grid = gridOfCall(call, storage->shift);
    Value result = onGrid("QUANTIZE", call.input(), dtype, grid);
    // QUANTIZE saturates only at the ends of the type.
    const auto bound = [&](std::string_view name, int64_t limit, int64_t limitOfType) {
        if (limit + storage->shift == limitOfType)
            return;
        const Tensor number = convertTensor(Tensor::of<int64_t>({}, {limit + storage->shift}), dtype);
        result = onGrid(name, {result, quantisedConstant(call.builder, number, grid)}, dtype, grid);
    };
    bound("MAXIMUM", lowest, limitsOf(dtype).first);
    bound("MINIMUM", highest, limitsOf(dtype).second);
    return result;
}

Values quantisePerTensor(const Call& call) {
    Value integers = quantiseInput(call);
    if (integers.dtype != call.dtype())
        integers = onGrid("QUANTIZE", integers, call.dtype(), gridOfCall(call));
    return op("CAST", integers, {}, integers.dtype, integers.shape);
}

Value dequantiseWeight(const Value& x, const QuantisationGrid& grid) {
    return dequantise(quantisedConstant(*x.builder, *x.constant(), grid, x.builder->weightBehind(x.name)));
}

Values dequantisePerTensor(const Call& call) {
    const Value x = call.input();
    if (x.constant() != nullptr)
        return dequantiseWeight(x, gridOfCall(call));
    const Value integers = onGrid("CAST", x, x.dtype, gridOfCall(call));
    return dequantise(x.dtype == DType::UInt8
                          ? onGrid("QUANTIZE", integers, DType::Int8, gridOfCall(call, INT8_MIN))
                          : integers);
}

Values dequantisePerChannel(const Call& call) {
    const std::vector<double> scales = call.tensor("scales").constant()->toDoubles();
    return dequantiseWeight(call.input(), {.scales = {scales.begin(), scales.end()},
                                           .zeroPoints = call.tensor("zero_points").constant()->toInts(),
                                           .axis = call.integer("axis")});
}

Values composite(const Call& call) {
    std::vector<NamedArgument> arguments;
    for (const Value& operand : call.tensors("operands"))
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    arguments.insert(
        arguments.end(),
        {{"name", call["name"], NamedArgument::Passing::Keyword},
         {"composite_attributes", call["attributes"], NamedArgument::Passing::Keyword},
         {"decomposition_subgraph_index", call["decomposition"], NamedArgument::Passing::Keyword}});
    std::vector<ValueType> types;
    types.reserve(call.node.results.size());
    for (size_t i = 0; i < call.node.results.size(); ++i)
        types.push_back(tensorType(call.dtype(i), call.shape(i)));
    Values results;
    for (const std::string& name : call.builder.add("tfl.STABLEHLO_COMPOSITE", arguments, types))
        results.push_back(call.builder.value(name));
    return results;
}

} // namespace

std::vector<Lowering> quantisedLowerings() {
    using enum LayoutRole;
    return {
        {"fake_quantize_per_tensor_affine",
         [](const Call& c) -> Values { return dequantise(quantiseInput(c)); }, Elementwise},
        {"quantized_decomposed::quantize_per_tensor", quantisePerTensor, Elementwise},
        {"quantized_decomposed::dequantize_per_tensor", dequantisePerTensor, Elementwise},
        {"quantized_decomposed::dequantize_per_channel", dequantisePerChannel},
        {"stablehlo::composite", composite},
    };
}

} // namespace fxsleuth::builtin
