#include "minifier/symbolic_sizes.h"

#include "minifier/cut.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace fxsleuth::minifier {
namespace {

using Symbols = std::set<std::string>;

/// Torch names a symbol with a prefix and a number: s0 and zf0 come from the inputs, u0 and zuf0 from data.
void collectSymbols(std::string_view expression, Symbols& symbols) {
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (auto start = expression.begin(); start != expression.end();) {
        const auto end = std::find_if_not(start, expression.end(), isInWord);
        const std::string_view word(start, end);
        const std::string_view prefix = word.substr(0, word.find_last_not_of("0123456789") + 1);
        if (prefix != word && (prefix == "s" || prefix == "zf" || prefix == "u" || prefix == "zuf"))
            symbols.emplace(word);
        start = std::find_if(end, expression.end(), isInWord);
    }
}

void collectSymbols(const ValueType& type, Symbols& symbols) {
    if (!type.symbolic)
        return;
    for (const std::string& size : type.symbolic->sizes)
        collectSymbols(size, symbols);
    for (const std::string& stride : type.symbolic->strides)
        collectSymbols(stride, symbols);
    collectSymbols(type.symbolic->offset, symbols);
    collectSymbols(type.symbolic->value, symbols);
}

void collectSymbols(const Graph& graph, Symbols& symbols) {
    for (const auto& [name, type] : graph.types)
        collectSymbols(type, symbols);
    for (const Node& node : graph.nodes) {
        for (const NamedArgument& argument : node.arguments) {
            if (const auto* subgraph = argument.value.as<Subgraph>())
                collectSymbols(*subgraph->graph, symbols);
        }
    }
}

/// Drops the expressions that need a symbol other than the `live` ones; the type's numbers take their place.
void keepOnly(const Symbols& live, ValueType& type) {
    SymbolicType symbolic = *type.symbolic;
    bool isAnyLeft = false;
    const auto survives = [&](std::string& expression) {
        Symbols needed;
        collectSymbols(expression, needed);
        if (needed.empty() || !std::ranges::includes(live, needed))
            expression.clear();
        isAnyLeft = isAnyLeft || !expression.empty();
        return !expression.empty();
    };
    for (size_t axis = 0; axis < symbolic.sizes.size(); ++axis) {
        if (survives(symbolic.sizes[axis]))
            type.shape.at(axis) = kUnknownSize;
    }
    std::ranges::for_each(symbolic.strides, survives);
    survives(symbolic.offset);
    if (survives(symbolic.value))
        type.example = {};
    type.symbolic = isAnyLeft ? std::make_shared<const SymbolicType>(std::move(symbolic)) : nullptr;
}

bool hasExample(const ValueType& type) {
    const auto isKnown = [](int64_t number) { return number >= 0; };
    if (!type.isTensor())
        return !std::holds_alternative<std::monostate>(type.example);
    return std::ranges::all_of(type.shape, isKnown) && std::ranges::all_of(type.strides, isKnown) &&
           isKnown(type.offset);
}

/// Nothing is recorded inside a subgraph, so a type without example numbers stays as it is.
void specialiseSubgraphs(Node& node) {
    for (NamedArgument& argument : node.arguments) {
        const auto* subgraph = argument.value.as<Subgraph>();
        if (subgraph == nullptr)
            continue;
        Graph body = *subgraph->graph;
        for (auto& [name, type] : body.types) {
            if (hasExample(type))
                type.symbolic = nullptr;
        }
        std::ranges::for_each(body.nodes, specialiseSubgraphs);
        argument.value = Subgraph{subgraph->name, std::make_shared<const Graph>(std::move(body))};
    }
}

} // namespace

SymbolicSizes::SymbolicSizes(const Program& program, const Recording& recording)
    : m_program(program), m_recording(recording) {
    const Graph& graph = program.graph;
    for (size_t position = 0; position < graph.nodes.size(); ++position) {
        Symbols symbols;
        for (const std::string& result : graph.nodes[position].results) {
            if (!result.empty())
                collectSymbols(graph.typeOf(result), symbols);
        }
        for (const std::string& symbol : symbols) {
            if (symbol.starts_with("u") || symbol.starts_with("zuf"))
                m_sources.emplace(symbol, position);
        }
    }
}

Argument SymbolicSizes::literalFor(const std::string& value) const {
    const auto number = m_recording.numbers.find(value);
    if (number == m_recording.numbers.end())
        throw CutError("the value {} is neither a tensor nor a number, so it cannot be cut", value);
    return toArgument(number->second);
}

void SymbolicSizes::specialise(Node& node, size_t position, Graph& candidate) const {
    Symbols live;
    for (const auto& [symbol, source] : m_sources) {
        if (source == position)
            live.insert(symbol);
    }
    for (const std::string& operand : node.operands()) {
        if (const auto type = candidate.types.find(operand); type != candidate.types.end())
            collectSymbols(type->second, live);
    }
    for (const std::string& result : node.results) {
        if (result.empty())
            continue;
        ValueType& type = candidate.types[result] = m_program.graph.typeOf(result);
        if (!type.symbolic)
            continue;
        if (const auto view = m_recording.tensors.find(result); view != m_recording.tensors.end()) {
            type.shape = view->second.shape;
            type.strides = view->second.strides;
            type.offset = view->second.offset;
        } else {
            type.example = toDatum(literalFor(result));
        }
        keepOnly(live, type);
    }
    specialiseSubgraphs(node);
}

std::map<std::string, SymbolRange> SymbolicSizes::rangesFor(const Graph& candidate) const {
    Symbols symbols;
    collectSymbols(candidate, symbols);
    std::map<std::string, SymbolRange> ranges = m_program.ranges;
    std::erase_if(ranges, [&](const auto& range) { return !symbols.contains(range.first); });
    return ranges;
}

} // namespace fxsleuth::minifier
