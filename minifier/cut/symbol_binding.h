#pragma once

#include "core/graph/program.h"
#include "minifier/cut/size_algebra.h"

namespace fxsleuth::minifier {

using Symbols = std::set<std::string>;
using SymbolValues = std::map<std::string, double>;

/// Where a candidate has expressions in the symbols of the whole program.
struct SymbolUses {
    /// Of the user inputs, which are all that can bind a symbol.
    std::vector<Expression> inputSizes;
    /// The numbers whose producers were dropped.
    std::vector<Expression> cutNumbers;
    std::vector<Expression> all;
    /// Symbols that no input may bind.
    Symbols pinned;
};

/// Decides which symbols a candidate's inputs bind. A symbol stays if it is an input's size, alone or in a
/// Line. Another size of an input gets a fresh symbol, if that accounts for every use of the symbols in it.
/// The rest are fixed, one at a time, until each input's size is a Line and each cut number can be computed.
class SymbolBinding {
public:
    SymbolBinding(const SymbolUses& uses, SymbolValues recorded, std::map<std::string, SymbolRange> ranges);

    /// The expression in the candidate's symbols, and those in `spared`. A symbol without a recorded value
    /// stays too.
    Expression rewrite(const Expression& expression, const Symbols& spared = {}) const;
    /// The same for the size of an input, in the form that torch can solve.
    Expression rewriteInputSize(const Expression& size) const;

    bool isBound(const std::string& symbol) const { return m_bound.contains(symbol); }
    /// Both know the fresh symbols too.
    Expression::SymbolValues values() const;
    const std::map<std::string, SymbolRange>& ranges() const { return m_ranges; }

private:
    struct StandIn {
        Expression symbol;
        Expression size;
    };

    /// Returns the symbols of a use that is left unbound, or none.
    Symbols tryBinding(const SymbolUses& uses);
    void tryStandIn(const Expression& size, const SymbolUses& uses);
    Expression withFixedSymbols(const Expression& expression, const Symbols& spared = {}) const;
    SymbolRange rangeOf(const Expression& size) const;

    SymbolValues m_values;
    std::map<std::string, SymbolRange> m_ranges;
    Symbols m_fixed;
    Symbols m_bound;
    std::vector<StandIn> m_standIns;
};

} // namespace fxsleuth::minifier
