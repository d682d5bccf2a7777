#include "core/graph/expression.h"
#include "core/graph/symbol_values.h"
#include "core/pt2/pt2.h"
#include "core/support/error.h"
#include "tests/support/test_data.h"

#include <gmock/gmock.h>

namespace fxsleuth {
namespace {

std::optional<double> atSeven(std::string_view text) {
    return Expression::parse(text).evaluate([](const std::string&) { return 7; });
}

TEST(Expression, ReadsBothFormsThatTorchWrites) {
    const std::string sympy = "Add(Mul(Integer(2), Symbol('s0', positive=True, integer=True)), Integer(-1))";
    EXPECT_EQ(Expression::parse(sympy).toSymPy(), sympy);
    EXPECT_EQ(Expression::parse("2*s0 - 1").toSymPy(), sympy);
    EXPECT_EQ(Expression::parse(sympy).toSymPy(true), "Add(Mul(Integer(2), s0), Integer(-1))");
    EXPECT_EQ(formatExpression(sympy), "2*s0 - 1");
    EXPECT_EQ(formatExpression("Mul(Integer(2), FloorDiv(Add(s0, s1), Integer(3)))"), "2*((s0 + s1)//3)");
}

TEST(Expression, ComputesAsPythonDoes) {
    EXPECT_EQ(atSeven("-s0//2"), -4);
    EXPECT_EQ(atSeven("-2**2 + 10 - s0 - 1"), -2);
    EXPECT_EQ(atSeven("PythonMod(-s0, 3)"), 2);
    EXPECT_EQ(atSeven("(s0 >= 0) & ~Eq(s0, 2)"), 1);
    EXPECT_EQ(atSeven("s0//0"), std::nullopt);
}

TEST(Expression, RefusesAnythingElseThatPythonWouldRun) {
    for (const char* text :
         {"exec(1)", "s0.real", "__import__", "Symbol('a'+'b')", "Max(s0, key=f)", "[s0]", "", "Mod(1)"})
        EXPECT_THROW(Expression::parse(text), Error) << text;
    EXPECT_THROW(Expression::parse(std::string(100'000, '(')), Error);
}

TEST(SymbolValues, FollowFromTheInputsAndStayInRange) {
    const Program program = readPt2(test::featureProgram("dynamic_batch_and_size", "2.5"));
    const auto solve = [&](const Shape& shape) {
        return solveSymbols(program, {Tensor::of(shape, std::vector<float>(elementCount(shape)))});
    };
    EXPECT_THAT(solve({1, 3, 12, 8}),
                testing::UnorderedElementsAre(testing::Pair(testing::_, 1), testing::Pair(testing::_, 6)));
    EXPECT_THROW(solve({9, 3, 12, 8}), Error);
    EXPECT_THROW(solve({2, 3, 11, 8}), Error);
    EXPECT_THROW(solve({2, 3, 6, 8}), Error);
}

} // namespace
} // namespace fxsleuth
