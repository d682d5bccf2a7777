#include "core/builtin/polynomial.h"

#include "core/builtin/require.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace fxsleuth::builtin {
namespace {

using Bounds = Polynomial::Bounds;

/// A model can hold any formula, and products of sums grow exponentially.
constexpr size_t kMaxTerms = 256;
constexpr size_t kMaxDegree = 16;

int64_t checkedSum(int64_t first, int64_t second) {
    int64_t sum = 0;
    require(!__builtin_add_overflow(first, second, &sum), "a size overflows");
    return sum;
}

int64_t checkedProduct(int64_t first, int64_t second) {
    int64_t product = 0;
    require(!__builtin_mul_overflow(first, second, &product), "a size overflows");
    return product;
}

Polynomial applied(Factor::Kind kind, const char* function, const Polynomial& first,
                   const Polynomial& second) {
    return Polynomial(Factor(kind, Expression::call(function, {first.toExpression(), second.toExpression()}),
                             {first, second}));
}

/// The least value of a factor, if that is known not to be negative.
std::optional<int64_t> floorOf(const Factor& factor) {
    // Torch names a symbol u0 if it comes from the data, where it may be any integer.
    if (factor.kind == Factor::Kind::Symbol)
        return factor.key.starts_with('u') ? std::nullopt : std::optional(1);
    if (factor.kind == Factor::Kind::Opaque)
        return std::nullopt;
    const int64_t first = factor.operands[0].bounds().low.value_or(-1);
    const int64_t second = factor.operands[1].bounds().low.value_or(-1);
    if (factor.kind == Factor::Kind::Maximum)
        return std::max(first, second) >= 0 ? std::optional(std::max(first, second)) : std::nullopt;
    if (first < 0 || second < 1)
        return std::nullopt;
    return factor.operands[1].constant() ? first / second : 0;
}

} // namespace

int64_t floorDivide(int64_t dividend, int64_t divisor) {
    require(divisor != 0, "it divides a size by zero");
    if (divisor == -1)
        return checkedProduct(dividend, -1);
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0) ? 1 : 0);
}

Polynomial::Polynomial(int64_t number) {
    addTerm({}, number);
}

Polynomial::Polynomial(const Factor& factor) {
    addTerm({factor}, 1);
}

Factor::Factor(Kind kind, Expression expression, std::vector<Polynomial> operands)
    : kind(kind), operands(std::move(operands)), expression(std::move(expression)),
      key(this->expression.toText()) {}

void Polynomial::addTerm(const Monomial& monomial, int64_t coefficient) {
    int64_t& sum = m_terms[monomial];
    sum = checkedSum(sum, coefficient);
    if (sum == 0)
        m_terms.erase(monomial);
    require(m_terms.size() <= kMaxTerms && monomial.size() <= kMaxDegree, "a size's formula is too long");
}

std::optional<int64_t> Polynomial::constant() const {
    if (m_terms.empty())
        return 0;
    const auto& [monomial, coefficient] = *m_terms.rbegin();
    return monomial.empty() ? std::optional(coefficient) : std::nullopt;
}

std::optional<Polynomial::Line> Polynomial::asLineIn(const Factor& factor) const {
    const auto term = m_terms.find({factor});
    if (term == m_terms.end())
        return std::nullopt;
    const std::optional<int64_t> offset = (*this - Polynomial(factor) * term->second).constant();
    return offset ? std::optional(Line{term->second, *offset}) : std::nullopt;
}

Bounds Polynomial::bounds() const {
    Bounds bounds{0, 0};
    const auto add = [](std::optional<int64_t>& bound, int64_t term) {
        if (bound && __builtin_add_overflow(*bound, term, &*bound))
            bound.reset();
    };
    for (const auto& [monomial, coefficient] : m_terms) {
        int64_t nearestToZero = coefficient;
        for (const Factor& factor : monomial) {
            const std::optional<int64_t> least = floorOf(factor);
            if (!least || __builtin_mul_overflow(nearestToZero, *least, &nearestToZero))
                return {};
        }
        add(bounds.low, nearestToZero);
        add(bounds.high, nearestToZero);
        if (!monomial.empty())
            (coefficient > 0 ? bounds.high : bounds.low).reset();
    }
    return bounds;
}

Expression Polynomial::toExpression() const {
    const auto joined = [](const char* function, std::vector<Expression> parts) {
        return parts.size() == 1 ? parts.front() : Expression::call(function, std::move(parts));
    };
    std::vector<Expression> summands;
    for (const auto& [monomial, coefficient] : std::views::reverse(m_terms)) {
        std::vector<Expression> factors;
        if (coefficient != 1 || monomial.empty())
            factors.push_back(Expression::integer(coefficient));
        for (const Factor& factor : monomial)
            factors.push_back(factor.expression);
        summands.push_back(joined("Mul", std::move(factors)));
    }
    return summands.empty() ? Expression::integer(0) : joined("Add", std::move(summands));
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
    Polynomial sum = *this;
    for (const auto& [monomial, coefficient] : other.m_terms)
        sum.addTerm(monomial, coefficient);
    return sum;
}

Polynomial Polynomial::operator-(const Polynomial& other) const {
    return *this + other * -1;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
    Polynomial product;
    for (const auto& [first, firstCoefficient] : m_terms) {
        for (const auto& [second, secondCoefficient] : other.m_terms) {
            Monomial merged;
            std::ranges::merge(first, second, std::back_inserter(merged));
            product.addTerm(merged, checkedProduct(firstCoefficient, secondCoefficient));
        }
    }
    return product;
}

bool Polynomial::operator==(const Polynomial& other) const {
    return m_terms == other.m_terms;
}

/// Long division, by the terms of the highest degree.
std::optional<Polynomial> Polynomial::divideExactly(const Polynomial& divisor) const {
    const auto leading = [](const Polynomial& polynomial) {
        return *std::ranges::max_element(polynomial.m_terms, {},
                                         [](const auto& term) { return term.first.size(); });
    };
    const auto [lead, leadCoefficient] = leading(divisor);
    Polynomial quotient;
    for (Polynomial rest = *this; !rest.m_terms.empty(); rest = *this - quotient * divisor) {
        const auto [monomial, coefficient] = leading(rest);
        const int64_t ratio = builtin::floorDivide(coefficient, leadCoefficient);
        if (!std::ranges::includes(monomial, lead) || ratio * leadCoefficient != coefficient)
            return std::nullopt;
        Monomial remaining;
        std::ranges::set_difference(monomial, lead, std::back_inserter(remaining));
        quotient.addTerm(remaining, ratio);
    }
    return quotient;
}

/// Takes whole multiples out of the division, and merges a division of a division.
Polynomial Polynomial::floorDivideByNumber(int64_t divisor) const {
    Polynomial whole;
    Polynomial rest;
    int64_t common = divisor;
    for (const auto& [monomial, coefficient] : m_terms) {
        const bool isMultiple = monomial.empty() || coefficient % divisor == 0;
        const int64_t quotient = isMultiple ? builtin::floorDivide(coefficient, divisor) : 0;
        whole.addTerm(monomial, quotient);
        rest.addTerm(monomial, coefficient - quotient * divisor);
        if (!isMultiple)
            common = std::gcd(common, coefficient % divisor);
    }
    if (rest.constant())
        return whole;
    if (common > 1)
        return whole + rest.floorDivideByNumber(common).floorDivideByNumber(divisor / common);
    const auto& [monomial, coefficient] = *rest.m_terms.rbegin();
    if (coefficient == 1 && monomial.size() == 1 && monomial[0].kind == Factor::Kind::FloorDivision) {
        const std::vector<Polynomial>& inner = monomial[0].operands;
        const std::optional<int64_t> offset = (rest - Polynomial(monomial[0])).constant();
        if (offset && inner[1].constant())
            return whole + (inner[0] + inner[1] * *offset).floorDivide(inner[1] * divisor);
    }
    return whole + applied(Factor::Kind::FloorDivision, "FloorDiv", rest, divisor);
}

Polynomial Polynomial::floorDivide(const Polynomial& divisor) const {
    if (const std::optional<int64_t> number = divisor.constant()) {
        require(*number != 0, "it divides a size by zero");
        return *number > 0 ? floorDivideByNumber(*number) : (*this * -1).floorDivide(divisor * -1);
    }
    if (std::optional<Polynomial> quotient = divideExactly(divisor))
        return *quotient;
    return applied(Factor::Kind::FloorDivision, "FloorDiv", *this, divisor);
}

Polynomial Polynomial::maximum(const Polynomial& other) const {
    const auto [low, high] = (*this - other).bounds();
    if (low && *low >= 0)
        return *this;
    if (high && *high <= 0)
        return other;
    return m_terms < other.m_terms ? applied(Factor::Kind::Maximum, "Max", *this, other)
                                   : applied(Factor::Kind::Maximum, "Max", other, *this);
}

Polynomial Polynomial::minimum(const Polynomial& other) const {
    return *this + other - maximum(other);
}

} // namespace fxsleuth::builtin
