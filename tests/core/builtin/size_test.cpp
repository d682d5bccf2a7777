#include "core/builtin/polynomial.h"
#include "core/builtin/size.h"
#include "core/support/error.h"

#include <gmock/gmock.h>

#include <random>

namespace fxsleuth::builtin {
namespace {

Size symbol(const std::string& name, int64_t example) {
    return Size::parse(Expression::size(name).toSymPy(), example);
}

/// Any value is a formula in s0 and s1; the seed alone decides which.
Size randomSize(std::mt19937& random, const Size& first, const Size& second, int depth) {
    const auto pick = [&](int count) { return static_cast<int>(random() % count); };
    if (depth == 0)
        return std::array{first, second, Size(pick(13) - 6)}.at(pick(3));
    const Size x = randomSize(random, first, second, depth - 1);
    const Size y = randomSize(random, first, second, pick(depth));
    switch (pick(8)) {
    case 0: return x + y;
    case 1: return x - y;
    case 2: return x * y;
    case 3: return x / (pick(6) + 1);
    case 4: return x % (pick(6) + 1);
    case 5: return x * first / (pick(2) == 0 ? first : second + 1);
    case 6: return larger(x, y);
    default: return smaller(x, y);
    }
}

TEST(Size, ASimplifiedFormulaKeepsItsValueAndItsBounds) {
    for (unsigned seed = 0; seed < 400; ++seed) {
        std::mt19937 random(seed);
        const Size size = randomSize(random, symbol("s0", 5), symbol("s1", 8), 4);
        const Expression written = size.formula().toExpression();
        const auto [low, high] = size.formula().bounds();
        SCOPED_TRACE(written.toText());
        for (const auto& [s0, s1] : {std::pair(1, 1), {5, 8}, {2, 7}, {12, 1}, {9, 9}}) {
            random.seed(seed);
            const int64_t expected = randomSize(random, s0, s1, 4).fixed();
            EXPECT_EQ(written.evaluate([&](const std::string& name) { return name == "s0" ? s0 : s1; }),
                      expected);
            EXPECT_GE(expected, low.value_or(expected));
            EXPECT_LE(expected, high.value_or(expected));
        }
    }
}

TEST(Size, TwoWaysToWriteASizeAreEqual) {
    const Size s = symbol("s0", 10);
    const Size t = symbol("s1", 4);
    EXPECT_TRUE(((s - 1) / 2 + 1 - 1) / 2 + 1 == (s + 3) / 4);
    EXPECT_TRUE((s * t + t) / (s + 1) == t);
    EXPECT_TRUE(2 * s % 2 == 0);
    EXPECT_TRUE(Size::parse("TruncToInt(2.0*ToFloat(s0))", 20) == 2 * s);
    EXPECT_TRUE(Size::parse("CeilToInt(IntTrueDiv(s0, 4))", 3) == -(-s / 4));
    EXPECT_FALSE(s == 10);
}

TEST(Size, WhatDependsOnTheInputsIsDeclined) {
    const Size s = symbol("s0", 10);
    EXPECT_TRUE(s > 0);
    EXPECT_THROW(static_cast<void>(s > 3), Error);
    EXPECT_THROW(s.fixed(), Error);
    EXPECT_THROW(Sizes({2, s}).fixed(), Error);
    EXPECT_THROW(s / 0, Error);
    EXPECT_THROW(Size::parse("(s0 + s1 + s2 + s3 + s4 + 1)**16", 1), Error);
}

} // namespace
} // namespace fxsleuth::builtin
