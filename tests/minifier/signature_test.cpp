#include "minifier/signature.h"
#include "tests/minifier/programs.h"

#include <gtest/gtest.h>

namespace fxsleuth::minifier {
namespace {

Signer signer() {
    test::ProgramBuilder builder;
    const std::string sum = builder.add(builder.call("sin.default", "x"), "p_w");
    return Signer(builder.returning({sum}).graph);
}

Signature signatureOf(const Failure& failure) {
    return signer().sign(failure);
}

Signature raisedAt(std::vector<std::string> frames, const std::string& type = "E") {
    return signatureOf({.type = type, .message = "refused", .frames = std::move(frames)});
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

TEST(Signature, TellsFaultsWithOneMessageApartByWhereTheyWereRaised) {
    const Signature signature = raisedAt({"a.py:refuse:3", "b.py:lower_pad", "c.py:run", "c.py:first_pass"});
    EXPECT_FALSE(signature.admits(raisedAt({"a.py:refuse:5", "b.py:lower_pad", "c.py:run"})));
    EXPECT_FALSE(signature.admits(raisedAt({"a.py:refuse:3", "b.py:lower_cat", "c.py:run"})));
    EXPECT_EQ(signature, raisedAt({"a.py:refuse:3", "b.py:lower_pad", "c.py:run", "c.py:second_pass"}));
}

TEST(Signature, IgnoresFramesThatFollowTheGraph) {
    EXPECT_EQ(raisedAt({"a.py:visit:3", "a.py:visit_add", "a.py:visit", "a.py:convert"}),
              raisedAt({"a.py:visit:3", "a.py:convert"}));
    EXPECT_EQ(raisedAt({"<eval_with_key>:forward:90"}), raisedAt({"<eval_with_key>:forward:5"}));
    EXPECT_EQ(raisedAt({"a.py:f:3"}, "RecursionError"), raisedAt({"b.py:g:7"}, "RecursionError"));
}

TEST(Signature, OfARunDoesNotDependOnBlame) {
    Failure failure{.kind = Failure::Kind::Run, .message = "no kernel for sin"};
    const Signature unblamed = signatureOf(failure);
    failure.nodes = {"sin"};
    failure.op = "aten.sin.default";
    EXPECT_EQ(signatureOf(failure), unblamed);
}

TEST(Signature, AdmitsAnyOfSeveralSuspects) {
    test::ProgramBuilder builder;
    const std::string sine = builder.call("sin.default", "x");
    const std::string cosine = builder.call("cos.default", sine);
    const Signer signer(builder.returning({cosine}).graph);
    const Signature both = signer.sign({.nodes = {sine, cosine}, .op = "aten.sin.default"});
    const Signature second = signer.sign({.nodes = {cosine}, .op = "aten.cos.default"});
    EXPECT_TRUE(both.admits(second));
    EXPECT_FALSE(second.admits(both));
    EXPECT_FALSE(both.admits(signer.sign({.op = "aten.tan.default"})));
}

TEST(Signature, IsThatOfOneListedFault) {
    const Failure sought{.message = "node sin: no f64\n  at a.py:1", .op = "aten.sin.default"};
    const Failure first{.message = "node sin: no f64\nnode add: no alpha", .op = "aten.sin.default"};
    EXPECT_EQ(signatureOf(first), signatureOf(sought));

    const Failure later{.message = "node add: no alpha\n  at a.py:2\nnode sin_3: no f64\n  at a.py:1",
                        .op = "aten.add.Tensor"};
    EXPECT_FALSE(signatureOf(sought).admits(signatureOf(later)));
    const Failure focused = signer().focusOn(sought, later);
    EXPECT_EQ(focused.message, "node sin_3: no f64\n  at a.py:1\nnode add: no alpha\n  at a.py:2");
    EXPECT_EQ(signatureOf(focused), signatureOf(sought));

    const Failure other{.message = "node add: no f64\nnode add_1: no f64", .op = "aten.add.Tensor"};
    EXPECT_EQ(signer().focusOn(sought, other).op, other.op);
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
