#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace fxsleuth {

/// A symbolic size, or a condition on sizes. torch saves these as SymPy text, and evaluates that as Python
/// when it loads them, so only what parses here is ever written to a file again.
struct Expression {
    enum class Kind : uint8_t { Number, Symbol, Call };

    Kind kind = Kind::Number;
    /// The symbol ("s0"), the SymPy function ("Add", "FloorDiv"), or a number as written ("2", "0.5",
    /// "true").
    std::string name;
    std::vector<Expression> arguments;
    /// What SymPy may assume of a symbol: "positive=True".
    std::vector<std::string> assumptions;

    static Expression integer(int64_t value);
    /// A positive integer, as the size of an input is.
    static Expression size(std::string symbol);
    static Expression call(std::string function, std::vector<Expression> arguments);

    /// Reads `Mul(Integer(2), Symbol('s0'))`, and `2*s0` as torch 2.5 wrote it. Throws Error.
    static Expression parse(std::string_view text);
    /// Empty for anything that parse() refuses.
    static std::optional<Expression> tryParse(std::string_view text);

    /// For a file: the first of the two forms, or that with symbols as bare names.
    std::string toSymPy(bool hasBareSymbols = false) const;
    /// For people: the second.
    std::string toText() const;

    std::set<std::string> symbols() const;

    using SymbolValues = std::function<std::optional<double>(const std::string& symbol)>;
    /// Empty if a symbol has no value, or the result is undefined. A condition gives 0 or 1.
    std::optional<double> evaluate(const SymbolValues& valueOf) const;

    bool operator==(const Expression& other) const = default;
};

/// Whether torch uses a SymPy function of this name with that many arguments.
bool isKnownFunction(std::string_view name, size_t argumentCount);

/// A type's expression for people; text that does not parse comes back as it is.
std::string formatExpression(const std::string& sympy);

} // namespace fxsleuth
