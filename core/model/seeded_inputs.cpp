#include "core/model/seeded_inputs.h"

#include "core/graph/example_inputs.h"
#include "core/graph/expression.h"
#include "core/graph/print.h"
#include "core/graph/symbol_values.h"
#include "core/model/inputs_file.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/tensor/compare.h"
#include "core/tensor/encoding.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <set>
#include <unordered_set>

namespace fxsleuth {
namespace {

/// For all inputs together. A file states its sizes, and may lie.
constexpr int64_t kMaxElements = int64_t{1} << 26;

const std::set<std::string_view> kRearranging{"_to_copy", "_unsafe_view", "alias",   "clone",   "contiguous",
                                              "detach",   "expand",       "flatten", "permute", "reshape",
                                              "select",   "slice",        "squeeze", "t",       "transpose",
                                              "to",       "unsqueeze",    "view"};

/// Integers from `low` up to but not including `high`.
struct IntegerRange {
    int64_t low;
    int64_t high;
};

/// How many values the node can index, if `value` is its index.
std::optional<int64_t> indexLimit(const Graph& graph, const Node& node, const std::string& value) {
    const std::string_view op = shortOperatorName(node.op);
    const std::vector<std::string> operands = node.operands();
    const Shape& table = graph.typeOf(operands.front()).shape;
    if (operands.front() == value || table.empty())
        return op == "one_hot" ? std::optional<int64_t>(1) : std::nullopt;
    if (op == "embedding")
        return table.front();
    const bool isIndexing =
        std::ranges::any_of(std::array{"index", "gather", "scatter", "take", "embedding_bag", "loss"},
                            [&](std::string_view word) { return op.find(word) != std::string_view::npos; });
    return isIndexing ? std::optional(std::ranges::min(table)) : std::nullopt;
}

/// Follows an integer input through the graph, to see what it indexes.
IntegerRange rangeFor(const Graph& graph, const std::string& input) {
    // For each value that depends on the input: whether it still holds the input's own numbers.
    std::unordered_map<std::string, bool> reached{{input, true}};
    std::optional<int64_t> limit;
    for (const Node& node : graph.nodes) {
        for (const std::string& operand : node.operands()) {
            const auto found = reached.find(operand);
            if (found == reached.end())
                continue;
            const bool isUnchanged = found->second;
            // After arithmetic, such as an offset, only the smallest numbers are safe.
            if (const auto size = indexLimit(graph, node, operand))
                limit = std::min({limit.value_or(*size), *size, isUnchanged ? *size : 2});
            for (const std::string& result : node.results) {
                if (!result.empty() && graph.typeOf(result).isTensor() &&
                    isDiscrete(graph.typeOf(result).dtype) && graph.typeOf(result).dtype != DType::Bool)
                    reached[result] = isUnchanged && kRearranging.contains(shortOperatorName(node.op));
            }
        }
    }
    // What indexes nothing may be a divisor or a length, so it is never zero.
    return limit ? IntegerRange{0, std::max<int64_t>(*limit, 1)} : IntegerRange{1, 4};
}

/// Whether the input's numbers only choose rows of embeddings, so that any in range are as good as others.
bool holdsTokens(const Graph& graph, const std::string& input) {
    std::unordered_set<std::string> copies{input};
    bool isEmbedded = false;
    for (const Node& node : graph.nodes) {
        if (std::ranges::none_of(node.operands(), [&](const auto& value) { return copies.contains(value); }))
            continue;
        const std::string_view op = shortOperatorName(node.op);
        if (kRearranging.contains(op))
            copies.insert(node.results.begin(), node.results.end());
        else if (op == "embedding")
            isEmbedded = true;
        else if (!op.starts_with("sym_") && !op.starts_with("_assert"))
            return false;
    }
    return isEmbedded;
}

/// A tensor whose element at each row-major position is the source's at `choose(position)`.
Tensor gathered(const Tensor& source, const Shape& shape, const std::function<int64_t(int64_t)>& choose) {
    const Tensor dense = source.contiguous();
    const size_t size = sizeOf(source.dtype());
    std::vector<std::byte> bytes(elementCount(shape) * size);
    for (size_t i = 0; i * size < bytes.size(); ++i)
        std::memcpy(&bytes[i * size], dense.storage().data() + choose(static_cast<int64_t>(i)) * size, size);
    return {source.dtype(), shape, Buffer::owning(std::move(bytes))};
}

/// Cut short, or repeated, along each axis.
Tensor tiled(const Tensor& source, const Shape& shape) {
    const Shape strides = contiguousStrides(source.shape());
    return gathered(source, shape, [&](int64_t position) {
        int64_t place = 0;
        for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
            place += position % shape[axis] % source.shape()[axis] * strides[axis];
        return place;
    });
}

class InputMaker {
public:
    explicit InputMaker(const Program& program) : m_program(program) {}
    InputMaker(const Program& program, uint64_t seed, std::map<std::string, int64_t> symbols)
        : m_program(program), m_symbols(std::move(symbols)), m_random(seed) {}

    Datum makeLike(const Input& input, const Datum& example) {
        const auto* tensor = std::get_if<Tensor>(&example);
        if (tensor == nullptr)
            return example;
        const ValueType& type = m_program.graph.typeOf(input.name);
        Shape shape = tensor->shape();
        for (size_t axis = 0; type.symbolic && axis < type.symbolic->sizes.size(); ++axis) {
            if (!type.symbolic->sizes[axis].empty())
                shape[axis] = evaluate(type.symbolic->sizes[axis], input.name);
        }
        if (elementCount(shape) > kMaxElements)
            throw Error("its input {} would have more than {} elements", printable(input.name), kMaxElements);
        return withAxisOrderOf(type, makeTensorLike(input.name, *tensor, shape));
    }

    Datum make(const Input& input) {
        if (input.literal)
            return toDatum(*input.literal);
        const ValueType& type = m_program.graph.typeOf(input.name);
        if (type.isTensor() && type.layout == Layout::Strided)
            return withAxisOrderOf(type, makeTensor(input.name, type));
        if (!std::holds_alternative<std::monostate>(type.example))
            return type.example;
        if (type.kind == ValueType::Kind::Int && type.symbolic)
            return evaluate(type.symbolic->value, input.name);
        throw Error("its input {} is {}", printable(input.name), formatType(type));
    }

private:
    Tensor makeTensorLike(const std::string& name, const Tensor& example, const Shape& shape) {
        const auto seeded = [&] { return makeTensor(name, ValueType::tensor(example.dtype(), shape)); };
        const auto kept = [&] { return shape == example.shape() ? example : tiled(example, shape); };
        if (example.count() == 0)
            return seeded();
        const std::vector<double> values = example.toDoubles();
        const bool isMask =
            name.find("mask") != std::string::npos ||
            !std::ranges::all_of(values, [](double x) { return std::abs(x) < kMaskMagnitude; });
        // A lone number is a setting, such as a temperature.
        if (isMask || example.count() == 1)
            return kept();
        if (isDiscrete(example.dtype()) && holdsTokens(m_program.graph, name))
            return seeded();
        // Bytes are pixels or quantised numbers. Wider integers may be lengths, offsets or a permutation.
        if (isDiscrete(example.dtype()) && example.dtype() != DType::Int8 && example.dtype() != DType::UInt8)
            return kept();
        if (std::ranges::count(values, values.front()) == std::ssize(values))
            return isDiscrete(example.dtype()) ? kept() : seeded();
        // The example's own numbers keep to whatever domain the model needs.
        return gathered(example, shape, [&, count = example.count()](int64_t) {
            return static_cast<int64_t>(m_random() % count);
        });
    }

    int64_t evaluate(const std::string& text, const std::string& input) const {
        const auto valueOf = [&](const std::string& symbol) {
            if (const auto given = m_symbols.find(symbol); given != m_symbols.end())
                return std::optional(static_cast<double>(given->second));
            return std::optional(static_cast<double>(typicalValueOf(m_program, symbol)));
        };
        const auto expression = Expression::tryParse(text);
        const auto value = expression ? expression->evaluate(valueOf) : std::nullopt;
        if (!value || std::isnan(*value) || *value < 0 || *value > kMaxElements)
            throw Error("the size of its input {} is not known", printable(input));
        return static_cast<int64_t>(*value);
    }

    Tensor makeTensor(const std::string& name, const ValueType& type) {
        Shape shape = type.shape;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (shape[axis] == kUnknownSize)
                shape[axis] = evaluate(type.symbolic ? type.symbolic->sizes.at(axis) : "", name);
        }
        const int64_t count = elementCount(shape);
        if (count > m_elementsLeft)
            throw Error("its inputs have more than {} elements", kMaxElements);
        m_elementsLeft -= count;

        std::vector<std::byte> bytes =
            encodeElements(type.dtype, count, Rounding::Up, chooseValues(name, type.dtype, shape));
        return {type.dtype, shape, Buffer::owning(std::move(bytes))};
    }

    /// The standard's distributions differ between libraries, so these use the engine alone.
    std::function<double(int64_t)> chooseValues(const std::string& name, DType dtype, const Shape& shape) {
        const auto isNamed = [&](std::string_view word) { return name.find(word) != std::string::npos; };
        if (isNamed("mask")) {
            // nn.Transformer's masks say what to hide; others say what to keep.
            const bool hides = isNamed("padding_mask") || isNamed("src_mask") || isNamed("tgt_mask");
            return [hides](int64_t) { return hides ? 0.0 : 1.0; };
        }
        if (!isDiscrete(dtype))
            return [this](int64_t) { return std::ldexp(static_cast<double>(m_random() >> 11), -52) - 1; };
        const auto [low, high] = dtype == DType::Bool ? IntegerRange{0, 2} : rangeFor(m_program.graph, name);
        const int64_t count = std::min<int64_t>(high - low, sizeOf(dtype) < 4 ? INT8_MAX : INT32_MAX);
        if (low == 0 && (isNamed("pos") || isNamed("offsets")) && !shape.empty())
            return [count, row = shape.back()](int64_t i) { return std::min(i % row, count - 1); };
        return [this, low, count](int64_t) { return low + static_cast<int64_t>(m_random() % count); };
    }

    const Program& m_program;
    std::map<std::string, int64_t> m_symbols;
    std::mt19937_64 m_random{1};
    int64_t m_elementsLeft = kMaxElements;
};

} // namespace

std::vector<Datum> makeSeededInputs(const Program& program) {
    InputMaker maker(program);
    std::vector<Datum> inputs;
    for (const Input* input : program.graph.userInputs())
        inputs.push_back(maker.make(*input));
    requireMatchingInputs(program, inputs);
    return inputs;
}

std::vector<Datum> makeSimilarInputs(const Program& program, uint64_t seed,
                                     const std::map<std::string, int64_t>& symbols) {
    InputMaker maker(program, seed, symbols);
    std::vector<Datum> inputs;
    for (const Input* input : program.graph.userInputs())
        inputs.push_back(maker.makeLike(*input, program.exampleInputs.value().at(inputs.size())));
    requireMatchingInputs(program, inputs);
    return inputs;
}

} // namespace fxsleuth
