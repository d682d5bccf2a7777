#include "minifier/signature.h"
#include "tests/minifier/programs.h"

#include <gtest/gtest.h>

namespace fxsleuth::minifier {
namespace {

Signature signatureOf(const Failure& failure) {
    test::ProgramBuilder builder;
    const std::string sum = builder.add(builder.call("sin.default", "x"), "p_w");
    return Signer(builder.returning({sum}).graph).sign(failure);
}

TEST(Signature, IgnoresNamesPathsAndNumbers) {
    EXPECT_EQ(signatureOf({.message = "add_12 reads %x: [1, 64] at 0x7f3a in /a/b.pt2.\nmore"}),
              signatureOf({.message = "add reads %clone_1: [-3.5e-2] at 0x11 in c.pt2"}));
    EXPECT_EQ(signatureOf({.message = "bad operand sin", .op = "aten.add.Tensor"}),
              signatureOf({.message = "bad operand x_1", .op = "aten.add.Tensor"}));
}

TEST(Signature, TellsFaultsApart) {
    const Signature signature = signatureOf({.stage = "lower", .type = "E", .message = "no sin for f32"});
    for (const Failure& other : std::vector<Failure>{
             {.stage = "lower", .type = "E", .message = "no add for f32"},
             {.stage = "lower", .type = "E", .message = "no sin for f64"},
             {.stage = "lower", .type = "E", .message = "no sin for f32", .op = "aten.sin.default"},
             {.stage = "lower", .type = "F", .message = "no sin for f32"},
             {.stage = "emit", .type = "E", .message = "no sin for f32"},
             {.kind = Failure::Kind::Run, .stage = "lower", .type = "E", .message = "no sin for f32"}})
        EXPECT_FALSE(signature.admits(signatureOf(other))) << other.message;
}

TEST(Signature, MovesOnlyTowardsTheSourceOfAMismatch) {
    const auto mismatch = [](const char* type) {
        return signatureOf({.kind = Failure::Kind::Mismatch, .stage = "compare", .type = type});
    };
    EXPECT_TRUE(mismatch("magnitude").admits(mismatch("non-finite")));
    EXPECT_TRUE(mismatch("discrete").admits(mismatch("magnitude")));
    EXPECT_TRUE(mismatch("non-finite").admits(mismatch("shape")));
    EXPECT_FALSE(mismatch("non-finite").admits(mismatch("magnitude")));
    EXPECT_FALSE(mismatch("magnitude").admits(signatureOf({.stage = "compare", .type = "magnitude"})));
}

} // namespace
} // namespace fxsleuth::minifier
