#pragma once

#include "core/graph/expression.h"

#include <map>

namespace fxsleuth::builtin {

struct Factor;

/// An integer formula in a normal form, so that most ways to write one size compare equal.
class Polynomial {
public:
    /// A product of factors, sorted; empty for the constant term.
    using Monomial = std::vector<Factor>;
    using Terms = std::map<Monomial, int64_t>;

    /// An empty end is unlimited.
    struct Bounds {
        std::optional<int64_t> low;
        std::optional<int64_t> high;
    };

    /// slope * factor + offset.
    struct Line {
        int64_t slope = 1;
        int64_t offset = 0;
    };

    Polynomial(int64_t number = 0);
    explicit Polynomial(const Factor& factor);
    static Polynomial of(const Expression& expression);

    const Terms& terms() const { return m_terms; }
    std::optional<int64_t> constant() const;
    std::optional<Line> asLineIn(const Factor& factor) const;
    /// A size of an input is taken to be 1 or more.
    Bounds bounds() const;
    Expression toExpression() const;

    Polynomial operator+(const Polynomial& other) const;
    Polynomial operator-(const Polynomial& other) const;
    Polynomial operator*(const Polynomial& other) const;
    Polynomial floorDivide(const Polynomial& divisor) const;
    Polynomial maximum(const Polynomial& other) const;
    Polynomial minimum(const Polynomial& other) const;
    bool operator==(const Polynomial& other) const;

private:
    void addTerm(const Monomial& monomial, int64_t coefficient);
    std::optional<Polynomial> divideExactly(const Polynomial& divisor) const;
    Polynomial floorDivideByNumber(int64_t divisor) const;

    Terms m_terms;
};

/// What a polynomial cannot take apart.
struct Factor {
    enum class Kind : uint8_t { Symbol, FloorDivision, Maximum, Opaque };

    Factor(Kind kind, Expression expression, std::vector<Polynomial> operands = {});

    Kind kind;
    /// Two, for a division or a maximum.
    std::vector<Polynomial> operands;
    Expression expression;
    /// The expression as text, which identifies the factor.
    std::string key;

    bool operator==(const Factor& other) const { return key == other.key; }
    auto operator<=>(const Factor& other) const { return key <=> other.key; }
};

/// Rounds down. Declines a divisor of zero.
int64_t floorDivide(int64_t dividend, int64_t divisor);

} // namespace fxsleuth::builtin
