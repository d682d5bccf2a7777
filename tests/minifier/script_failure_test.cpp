#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/predicates/predicate.h"
#include "minifier/signature.h"
#include "tests/minifier/programs.h"

#include <gmock/gmock.h>

namespace fxsleuth::minifier {
namespace {

using testing::ElementsAre;

constexpr std::string_view kFunctions = R"(
import os, sys, traceback
def lower(): raise ValueError("refused\nSee the manual.")
def emit(): raise ValueError("refused\nSee the manual.")
def wrapped():
    try: lower()
    except ValueError as error: raise RuntimeError("conversion failed") from error
def logged():
    try: lower()
    except ValueError: traceback.print_exc()
)";

class ScriptFailure : public testing::Test {
protected:
    Failure failureOf(const std::string& statement) const {
        const std::string script = fmt::format("ulimit -c 0; {} -I -S -c {} {{}}",
                                               quoteForShell(installation::tool("python").string()),
                                               quoteForShell(std::string(kFunctions) + statement));
        return makeScriptPredicate(script, {})->test(m_model, {}, {}).failure.value();
    }

    Model m_model = Model::store(test::ProgramBuilder().returning({"x"}));
};

TEST_F(ScriptFailure, IsTheUncaughtExceptionWithItsFrames) {
    const Failure failure = failureOf("lower()");
    EXPECT_EQ(failure.message, "ValueError: refused");
    EXPECT_THAT(failure.frames, ElementsAre("<string>:lower:3", "<string>:<module>"));
    const Signer signer(m_model.graph());
    EXPECT_FALSE(signer.sign(failure).admits(signer.sign(failureOf("emit()"))));
}

TEST_F(ScriptFailure, IsTheFirstCauseOfAChain) {
    const Failure failure = failureOf("wrapped()");
    EXPECT_EQ(failure.message, "ValueError: refused");
    EXPECT_EQ(failure.frames.at(0), "<string>:lower:3");
}

TEST_F(ScriptFailure, IsNotAnExceptionThatWasOnlyLogged) {
    const Failure failure = failureOf("logged(); sys.exit('wrong numbers')");
    EXPECT_EQ(failure.message, "wrong numbers");
    EXPECT_TRUE(failure.frames.empty());
}

TEST_F(ScriptFailure, IsTheReasonForAnAbort) {
    EXPECT_EQ(failureOf("os.write(2, b'Check failed: rank < 5\\n  @ main\\n'); os.abort()").message,
              "Check failed: rank < 5");
}

} // namespace
} // namespace fxsleuth::minifier
