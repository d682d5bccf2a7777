#include "minifier/cut/symbol_binding.h"

#include "minifier/cut/size_nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

// Torch traces sizes 0 and 1 as constants.
constexpr int64_t kLeastDynamicSize = 2;

const Expression* findSymbol(const Expression& expression) {
    if (expression.kind == Expression::Kind::Symbol)
        return &expression;
    for (const Expression& argument : expression.arguments) {
        if (const Expression* symbol = findSymbol(argument))
            return symbol;
    }
    return nullptr;
}

std::optional<Line> asLine(const Expression& size) {
    const Expression* symbol = findSymbol(size);
    return symbol != nullptr && !dependsOnData(symbol->name) ? fitLine(size, *symbol) : std::nullopt;
}

Expression numberFor(double value) {
    const bool isWhole = value == std::trunc(value) && std::abs(value) < 1e18;
    return isWhole ? Expression::integer(static_cast<int64_t>(value))
                   : Expression{.name = fmt::to_string(value)};
}

bool overlap(const Symbols& some, const Symbols& others) {
    return std::ranges::any_of(some, [&](const std::string& symbol) { return others.contains(symbol); });
}

Expression withStandIn(const Expression& expression, const Expression& symbol, const Expression& size) {
    return replaceParts(expression, [&](const Expression& part) {
        const auto line = fitLine(part, size);
        return line ? std::optional(line->of(symbol)) : std::nullopt;
    });
}

} // namespace

SymbolBinding::SymbolBinding(const SymbolUses& uses, SymbolValues recorded,
                             std::map<std::string, SymbolRange> ranges)
    : m_values(std::move(recorded)), m_ranges(std::move(ranges)), m_fixed(uses.pinned) {
    for (const auto& [symbol, value] : m_values) {
        if (value < kLeastDynamicSize)
            m_fixed.insert(symbol);
    }
    for (const Expression& size : uses.inputSizes) {
        if (!(size.evaluate(values()) >= kLeastDynamicSize))
            m_fixed.merge(size.symbols());
    }
    for (Symbols culprits = tryBinding(uses); !culprits.empty(); culprits = tryBinding(uses)) {
        const auto unbound =
            std::ranges::find_if(culprits, [&](const auto& symbol) { return !isBound(symbol); });
        m_fixed.insert(unbound != culprits.end() ? *unbound : *culprits.begin());
    }
}

Symbols SymbolBinding::tryBinding(const SymbolUses& uses) {
    m_bound.clear();
    m_standIns.clear();
    std::vector<Expression> sizes;
    for (const Expression& original : uses.inputSizes) {
        Expression size = withFixedSymbols(original);
        if (overlap(size.symbols(), m_fixed))
            continue;
        if (asLine(size))
            m_bound.merge(size.symbols());
        else if (findSymbol(size) != nullptr)
            sizes.push_back(std::move(size));
    }
    for (const Expression& size : sizes)
        tryStandIn(size, uses);

    const auto looseSymbols = [&](const Expression& expression) {
        Symbols symbols = expression.symbols();
        std::erase_if(symbols, [&](const std::string& symbol) { return m_fixed.contains(symbol); });
        return symbols;
    };
    for (const Expression& size : sizes) {
        if (!asLine(rewrite(size)))
            return looseSymbols(size);
    }
    for (const Expression& number : uses.cutNumbers) {
        const Expression rewritten = rewrite(number);
        const Symbols symbols = rewritten.symbols();
        if (overlap(symbols, m_bound) &&
            !(SizeNodes::canCompute(rewritten) && std::ranges::includes(m_bound, symbols)))
            return looseSymbols(number);
    }
    return {};
}

void SymbolBinding::tryStandIn(const Expression& size, const SymbolUses& uses) {
    const Symbols symbols = size.symbols();
    const auto isTaken = [&](const StandIn& other) { return overlap(symbols, other.size.symbols()); };
    if (overlap(symbols, m_bound) || std::ranges::any_of(m_standIns, isTaken))
        return;
    std::string name = "s0";
    for (int number = 1; m_values.contains(name) || m_ranges.contains(name); ++number)
        name = fmt::format("s{}", number);
    const Expression symbol = Expression::size(name);
    for (const Expression& use : uses.all) {
        if (overlap(withStandIn(withFixedSymbols(use), symbol, size).symbols(), symbols))
            return;
    }
    m_values[name] = size.evaluate(values()).value_or(0);
    m_ranges[name] = rangeOf(size);
    m_bound.insert(name);
    m_standIns.push_back({symbol, size});
}

SymbolRange SymbolBinding::rangeOf(const Expression& size) const {
    const auto at = [&](std::optional<int64_t> SymbolRange::* end) {
        return size.evaluate([&](const std::string& symbol) -> std::optional<double> {
            const auto range = m_ranges.find(symbol);
            return range == m_ranges.end() ? std::nullopt : range->second.*end;
        });
    };
    const double recorded = size.evaluate(values()).value_or(0);
    SymbolRange range{.min = kLeastDynamicSize};
    // Sizes rise with their symbols, nearly always. An end that says otherwise stays open.
    if (const auto least = at(&SymbolRange::min); least > kLeastDynamicSize && least <= recorded)
        range.min = static_cast<int64_t>(*least);
    if (const auto most = at(&SymbolRange::max); most >= recorded && most > range.min && most < 1e15)
        range.max = static_cast<int64_t>(*most);
    return range;
}

Expression SymbolBinding::withFixedSymbols(const Expression& expression, const Symbols& spared) const {
    return replaceParts(expression, [&](const Expression& part) -> std::optional<Expression> {
        if (!m_fixed.contains(part.name) || spared.contains(part.name) || !m_values.contains(part.name))
            return std::nullopt;
        return numberFor(m_values.at(part.name));
    });
}

Expression SymbolBinding::rewrite(const Expression& expression, const Symbols& spared) const {
    Expression result = withFixedSymbols(expression, spared);
    for (const StandIn& standIn : m_standIns)
        result = withStandIn(result, standIn.symbol, standIn.size);
    return replaceParts(result, [&](const Expression& part) -> std::optional<Expression> {
        if (isBound(part.name) || spared.contains(part.name) || !m_values.contains(part.name))
            return std::nullopt;
        return numberFor(m_values.at(part.name));
    });
}

Expression SymbolBinding::rewriteInputSize(const Expression& size) const {
    const Expression rewritten = rewrite(size);
    const auto line = asLine(rewritten);
    return line ? line->of(*findSymbol(rewritten)) : rewritten;
}

Expression::SymbolValues SymbolBinding::values() const {
    return [this](const std::string& symbol) {
        const auto found = m_values.find(symbol);
        return found == m_values.end() ? std::nullopt : std::optional(found->second);
    };
}

} // namespace fxsleuth::minifier
