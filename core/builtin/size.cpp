#include "core/builtin/size.h"

#include "core/builtin/polynomial.h"
#include "core/builtin/require.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

constexpr const char* kNeedsFixedSize = "it needs a size that is known before the model runs";

template <typename Operation>
std::optional<int64_t> combineExamples(const Size& first, const Size& second, Operation operation) {
    if (!first.example() || !second.example())
        return std::nullopt;
    return operation(*first.example(), *second.example());
}

int64_t multiplyAdd(int64_t first, int64_t second, int64_t addend) {
    int64_t result = 0;
    require(!__builtin_mul_overflow(first, second, &result) &&
                !__builtin_add_overflow(result, addend, &result),
            "a size overflows");
    return result;
}

} // namespace

Size::Size(Polynomial formula, std::optional<int64_t> example) : m_example(formula.constant()) {
    if (m_example)
        return;
    m_example = example;
    m_formula = std::make_shared<const Polynomial>(std::move(formula));
}

Size Size::parse(const std::string& sympy, std::optional<int64_t> example) {
    if (sympy.empty()) {
        require(example.has_value(), "it uses a size that the program does not record");
        return *example;
    }
    // A model has few formulas, and each comes up for every use of a tensor.
    thread_local std::unordered_map<std::string, Polynomial> parsed;
    auto found = parsed.find(sympy);
    if (found == parsed.end())
        found = parsed.emplace(sympy, Polynomial::of(Expression::parse(sympy))).first;
    return {found->second, example};
}

int64_t Size::fixed() const {
    require(isFixed(), kNeedsFixedSize);
    return *m_example;
}

Polynomial Size::formula() const {
    return isFixed() ? Polynomial(*m_example) : *m_formula;
}

std::string Size::toSymPy() const {
    return isFixed() ? std::string() : m_formula->toExpression().toSymPy();
}

Size Size::add(const Size& first, const Size& second, int64_t factor) {
    const auto example =
        combineExamples(first, second, [&](int64_t x, int64_t y) { return multiplyAdd(y, factor, x); });
    if (first.isFixed() && second.isFixed())
        return *example;
    return {first.formula() + second.formula() * factor, example};
}

Size Size::multiply(const Size& first, const Size& second) {
    const auto example =
        combineExamples(first, second, [](int64_t x, int64_t y) { return multiplyAdd(x, y, 0); });
    if (first.isFixed() && second.isFixed())
        return *example;
    return {first.formula() * second.formula(), example};
}

Size Size::floorDivide(const Size& first, const Size& second) {
    const auto example = combineExamples(first, second, builtin::floorDivide);
    if (first.isFixed() && second.isFixed())
        return *example;
    return {first.formula().floorDivide(second.formula()), example};
}

bool Size::areSame(const Size& first, const Size& second) {
    if (first.isFixed() || second.isFixed())
        return first.isFixed() == second.isFixed() && first.m_example == second.m_example;
    return *first.m_formula == *second.m_formula;
}

bool Size::isLess(const Size& first, const Size& second) {
    if (first.isFixed() && second.isFixed())
        return first.m_example < second.m_example;
    const auto [low, high] = (first.formula() - second.formula()).bounds();
    const bool isBelow = high && *high < 0;
    require(isBelow || (low && *low >= 0), kNeedsFixedSize);
    return isBelow;
}

Size operator-(const Size& size) {
    return 0 - size;
}

Size& operator+=(Size& size, const Size& other) {
    return size = size + other;
}

Size& operator*=(Size& size, const Size& other) {
    return size = size * other;
}

Size larger(const Size& first, const Size& second) {
    const auto example = combineExamples(first, second, [](int64_t x, int64_t y) { return std::max(x, y); });
    if (first.isFixed() && second.isFixed())
        return *example;
    return {first.formula().maximum(second.formula()), example};
}

Size smaller(const Size& first, const Size& second) {
    if (first.isFixed() && second.isFixed())
        return std::min(first.fixed(), second.fixed());
    return first + second - larger(first, second);
}

bool mayBeEqual(const Size& first, const Size& second) {
    return !first.example() || !second.example() || first.example() == second.example();
}

bool Sizes::isFixed() const {
    return std::ranges::all_of(*this, &Size::isFixed);
}

Shape Sizes::fixed() const {
    return {begin(), end()};
}

Size product(const Sizes& sizes) {
    Size count = 1;
    for (const Size& size : sizes)
        count *= size;
    return count;
}

bool mayBeEqual(const Sizes& first, const Sizes& second) {
    return std::ranges::equal(first, second, [](const Size& x, const Size& y) { return mayBeEqual(x, y); });
}

Sizes sizesOf(const ValueType& type) {
    static const std::string kFixed;
    const bool hasFormulas = type.symbolic && type.symbolic->sizes.size() == type.shape.size();
    Sizes sizes;
    sizes.reserve(type.shape.size());
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
        const int64_t example = type.shape[axis];
        sizes.push_back(Size::parse(hasFormulas ? type.symbolic->sizes[axis] : kFixed,
                                    example == kUnknownSize ? std::nullopt : std::optional(example)));
    }
    return sizes;
}

ValueType tensorType(DType dtype, const Sizes& sizes) {
    ValueType type{.dtype = dtype};
    for (const Size& size : sizes) {
        require(size.example().value_or(0) >= 0, "a size is negative");
        type.shape.push_back(size.example().value_or(kUnknownSize));
    }
    if (sizes.isFixed())
        return type;
    SymbolicType symbolic;
    std::ranges::transform(sizes, std::back_inserter(symbolic.sizes), &Size::toSymPy);
    type.symbolic = std::make_shared<const SymbolicType>(std::move(symbolic));
    return type;
}

bool isDynamic(const ValueType& type, size_t axis) {
    return type.shape.at(axis) == kUnknownSize ||
           (type.symbolic && axis < type.symbolic->sizes.size() && !type.symbolic->sizes[axis].empty());
}

} // namespace fxsleuth::builtin
