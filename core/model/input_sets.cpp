#include "core/model/input_sets.h"

#include "core/archive/npz.h"
#include "core/graph/expression.h"
#include "core/graph/symbol_values.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth {
namespace {

using Symbols = std::map<std::string, int64_t>;

/// A run at the largest sizes may compute this many elements, or this many times the example's.
constexpr double kAffordableElements = 1 << 24;
constexpr double kAffordableGrowth = 4;

/// The elements of all the values that depend on a symbol.
double countElements(const Graph& graph, const Symbols& symbols) {
    const auto valueOf = [&](const std::string& symbol) {
        const auto found = symbols.find(symbol);
        return found == symbols.end() ? std::nullopt : std::optional(static_cast<double>(found->second));
    };
    std::unordered_map<std::string, std::optional<double>> sizes;
    double total = 0;
    for (const auto& [name, type] : graph.types) {
        if (!type.isTensor() || !type.symbolic || type.symbolic->sizes.empty())
            continue;
        double count = 1;
        for (size_t axis = 0; axis < type.shape.size(); ++axis) {
            const std::string& text = type.symbolic->sizes[axis];
            const auto [size, isNew] = sizes.try_emplace(text);
            if (const auto expression = isNew && !text.empty() ? Expression::tryParse(text) : std::nullopt)
                size->second = expression->evaluate(valueOf);
            count *= std::max(size->second.value_or(static_cast<double>(type.shape[axis])), 1.0);
        }
        total += count;
    }
    return total;
}

SymbolRange rangeOf(const Program& program, const std::string& symbol) {
    const auto found = program.ranges.find(symbol);
    return found == program.ranges.end() ? SymbolRange{} : found->second;
}

Symbols smallestSizes(const Program& program, Symbols symbols) {
    // Few runtimes take an empty tensor, whatever the program says.
    for (auto& [symbol, value] : symbols)
        value = std::min(value, std::max<int64_t>(rangeOf(program, symbol).min.value_or(2), 1));
    return symbols;
}

/// A size without a bound stays, since ExecuTorch takes the example's as its bound.
Symbols largestSizes(const Program& program, const Symbols& example) {
    const double affordable =
        std::max(kAffordableElements, kAffordableGrowth * countElements(program.graph, example));
    Symbols symbols = example;
    for (auto& [symbol, value] : symbols) {
        // Old torch writes the largest integer for no bound.
        if (const auto max = rangeOf(program, symbol).max; max && *max < INT32_MAX)
            value = std::max(value, *max);
    }
    while (countElements(program.graph, symbols) > affordable && symbols != example) {
        for (auto& [symbol, value] : symbols)
            value = example.at(symbol) + (value - example.at(symbol)) / 2;
    }
    return symbols;
}

std::string formatSymbols(const Symbols& symbols) {
    std::vector<std::string> parts;
    for (const auto& [symbol, value] : symbols)
        parts.push_back(fmt::format("{} = {}", printable(symbol), value));
    return fmt::to_string(fmt::join(parts, ", "));
}

Tensor toArray(const Datum& datum) {
    if (const auto* flag = std::get_if<bool>(&datum))
        return {DType::Bool, {}, Buffer::owning(std::vector<uint8_t>{*flag})};
    if (const auto* integer = std::get_if<int64_t>(&datum))
        return Tensor::of<int64_t>({}, {*integer});
    if (const auto* real = std::get_if<double>(&datum))
        return Tensor::of<double>({}, {*real});
    return std::get<Tensor>(datum);
}

} // namespace

std::vector<InputRecipe> planInputSets(const Program& program, int count) {
    std::vector<InputRecipe> recipes;
    if (tensorsIn(program.exampleInputs.value()).empty())
        return recipes;
    const Symbols example = solveSymbols(program, *program.exampleInputs);
    uint64_t seed = 2;
    for (; std::cmp_less_equal(seed, count); ++seed)
        recipes.push_back({.name = fmt::format("seeded inputs {}", seed), .seed = seed, .symbols = example});
    const auto addSizes = [&](std::string_view name, const Symbols& symbols) {
        if (symbols != example)
            recipes.push_back({fmt::format("{} ({})", name, formatSymbols(symbols)), seed++, symbols, true});
    };
    addSizes("the smallest sizes", smallestSizes(program, example));
    addSizes("the largest sizes", largestSizes(program, example));
    return recipes;
}

Model reopenWithInputs(const Model& model, const std::vector<Datum>& inputs, const ScratchFolder& folder) {
    model.requireUnchanged();
    std::vector<NamedTensor> arrays;
    const std::vector<const Input*> slots = model.graph().userInputs();
    for (size_t i = 0; i < slots.size(); ++i) {
        if (!slots[i]->literal)
            arrays.push_back({slots[i]->name, toArray(inputs.at(i))});
    }
    OpenOptions options = model.options();
    options.inputsFile = folder.path() / "inputs.npz";
    options.takesAllMethods = false;
    AtomicFile file(options.inputsFile, AtomicFile::Durability::Scratch);
    writeNpz(arrays, file);
    file.commit();
    return Model::open(model.path(), options);
}

} // namespace fxsleuth
