#pragma once

#include "core/graph/graph.h"

namespace fxsleuth::builtin {

class Polynomial;

/// The size of an axis, or any integer that follows from sizes: a number, or a formula for a dynamic one.
/// Whatever needs the number itself declines a dynamic size, so no rule can freeze one by mistake.
class Size {
public:
    Size() = default;
    template <std::integral T>
    Size(T number) : m_example(static_cast<int64_t>(number)) {}
    /// `example` is its value for the example inputs, if they decide it.
    Size(Polynomial formula, std::optional<int64_t> example);
    /// From the SymPy text of a type; empty text means a fixed size.
    static Size parse(const std::string& sympy, std::optional<int64_t> example);

    bool isFixed() const { return m_formula == nullptr; }
    /// Declines a dynamic size.
    int64_t fixed() const;
    operator int64_t() const { return fixed(); }
    /// Good for estimates and checks, never for a result.
    std::optional<int64_t> example() const { return m_example; }
    Polynomial formula() const;
    /// Empty for a fixed size.
    std::string toSymPy() const;

    // The operators below stand on these.
    static Size add(const Size& first, const Size& second, int64_t factor);
    static Size multiply(const Size& first, const Size& second);
    static Size floorDivide(const Size& first, const Size& second);
    static bool areSame(const Size& first, const Size& second);
    static bool isLess(const Size& first, const Size& second);

private:
    std::optional<int64_t> m_example = 0;
    std::shared_ptr<const Polynomial> m_formula;
};

/// Two integers, of which one at least is a Size.
template <typename A, typename B>
concept SizeOperands = (std::same_as<A, Size> && (std::same_as<B, Size> || std::integral<B>)) ||
                       (std::integral<A> && std::same_as<B, Size>);

template <typename A, SizeOperands<A> B>
Size operator+(const A& first, const B& second) {
    return Size::add(first, second, 1);
}
template <typename A, SizeOperands<A> B>
Size operator-(const A& first, const B& second) {
    return Size::add(first, second, -1);
}
template <typename A, SizeOperands<A> B>
Size operator*(const A& first, const B& second) {
    return Size::multiply(first, second);
}
/// Rounds down, as Python's `//` does.
template <typename A, SizeOperands<A> B>
Size operator/(const A& first, const B& second) {
    return Size::floorDivide(first, second);
}
template <typename A, SizeOperands<A> B>
Size operator%(const A& first, const B& second) {
    return Size(first) - first / second * second;
}
/// Whether they are equal for all inputs. Sizes that are not may still be equal for some.
template <typename A, SizeOperands<A> B>
bool operator==(const A& first, const B& second) {
    return Size::areSame(first, second);
}
// Each of these four declines if the answer depends on the inputs.
template <typename A, SizeOperands<A> B>
bool operator<(const A& first, const B& second) {
    return Size::isLess(first, second);
}
template <typename A, SizeOperands<A> B>
bool operator>(const A& first, const B& second) {
    return Size::isLess(second, first);
}
template <typename A, SizeOperands<A> B>
bool operator<=(const A& first, const B& second) {
    return !Size::isLess(second, first);
}
template <typename A, SizeOperands<A> B>
bool operator>=(const A& first, const B& second) {
    return !Size::isLess(first, second);
}
Size operator-(const Size& size);
Size& operator+=(Size& size, const Size& other);
Size& operator*=(Size& size, const Size& other);

Size smaller(const Size& first, const Size& second);
Size larger(const Size& first, const Size& second);
/// False only if they surely differ. For checks, where one size can have two formulas.
bool mayBeEqual(const Size& first, const Size& second);

/// A shape whose sizes may be dynamic.
struct Sizes : std::vector<Size> {
    using vector::vector;
    Sizes(const Shape& shape) : vector(shape.begin(), shape.end()) {}

    bool isFixed() const;
    /// Declines if a size is dynamic.
    Shape fixed() const;
    operator Shape() const { return fixed(); }

    friend bool operator==(const Sizes& first, const Sizes& second) {
        return std::equal(first.begin(), first.end(), second.begin(), second.end(), Size::areSame);
    }
};

Size product(const Sizes& sizes);
bool mayBeEqual(const Sizes& first, const Sizes& second);

Sizes sizesOf(const ValueType& type);
ValueType tensorType(DType dtype, const Sizes& sizes);
/// Whether the size of this axis may differ from run to run.
bool isDynamic(const ValueType& type, size_t axis);

} // namespace fxsleuth::builtin
