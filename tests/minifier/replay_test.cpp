#include "minifier/repro/replay_verdict.h"
#include "minifier/repro/replayer.h"
#include "tests/minifier/programs.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

namespace fxsleuth::minifier {
namespace {

using Status = ReplayResult::Status;
using testing::HasSubstr;
using testing::Not;

Culprit failingWith(Failure failure) {
    test::ProgramBuilder builder;
    return {.model = Model::store(builder.returning({builder.call("neg.default", "x")})),
            .failure = std::move(failure)};
}

Status statusOf(const Failure& failure, const std::string& output, Exit exit = {.code = 1}) {
    return interpretReplay(failingWith(failure), ScriptForm::Readable, exit, output).status;
}

ReplayResult replayScript(const std::string& script, const Failure& failure, bool anonymizes = false) {
    const HuntResult result{
        .settings = {.predicate = {.kind = PredicateSettings::Kind::Script, .script = script},
                     .timeout = Seconds(failure.type == "timeout" ? 0.1 : 60),
                     .anonymizes = anonymizes}};
    Replayer replayer(result.settings);
    replayer.warmUp();
    return replayer.replay(result, failingWith(failure), {});
}

const Failure kComplaint{.stage = "script", .type = "exit 3", .message = "cannot legalise neg"};

TEST(Replay, RunsAScriptOnceOnTheExportedProgram) {
    const ScratchFolder scratch;
    const fs::path runs = scratch.path() / "runs";
    const auto script = [&](std::string_view ending) {
        return fmt::format("grep -q aten.neg {{}} || exit 9; echo run >> {}; {}", runs.string(), ending);
    };
    EXPECT_EQ(replayScript(script("echo cannot legalise neg >&2; exit 3"), kComplaint).status,
              Status::Reproduced);
    EXPECT_EQ(replayScript(script("true"), kComplaint).status, Status::Passed);
    const ReplayResult other = replayScript(script("echo no licence; exit 3"), kComplaint);
    EXPECT_EQ(other.status, Status::FailedOtherwise);
    EXPECT_THAT(other.description, HasSubstr("exited with code 3: no licence"));
    EXPECT_EQ(mapFile(runs).text(), "run\nrun\nrun\n");
}

TEST(Replay, KnowsAScriptsCrashAndItsHang) {
    const Failure crash{.stage = "script", .type = "SIGTERM", .message = "the script was killed by SIGTERM"};
    const Failure hang{.stage = "script", .type = "timeout", .message = "the script timed out"};
    EXPECT_EQ(replayScript("kill -TERM $$ # {}", crash).status, Status::Reproduced);
    EXPECT_EQ(replayScript("sleep 100 # {}", hang).status, Status::Reproduced);
    EXPECT_EQ(replayScript("false {}", hang).status, Status::FailedOtherwise);
}

TEST(Replay, AnAnonymousScriptStillRunsAndPrintsNoPath) {
    const ReplayResult replay =
        replayScript("echo cannot legalise neg in /home/someone/net.py {}; exit 3", kComplaint, true);
    EXPECT_EQ(replay.status, Status::Reproduced);
    EXPECT_THAT(replay.output, Not(HasSubstr("someone")));
}

TEST(Replay, AMissingPythonIsNoVerdict) {
    const ScratchFolder scratch;
    const HuntResult result{.settings = {.converter = {.name = "onnx", .python = scratch.path() / "python"}}};
    Replayer replayer(result.settings);
    replayer.warmUp();
    EXPECT_EQ(replayer.replay(result, failingWith({}), {}).status, Status::CouldNotRun);
}

TEST(Replay, TellsTheFailureFromOthers) {
    const Failure unsupported{.stage = "convert",
                              .message = "NOT SUPPORTED OPERATOR IN GRAPH MODULE: aten.amax.default"};
    const std::string raised = "\nNotYetSupportedError: NOT SUPPORTED OPERATOR IN GRAPH MODULE";
    EXPECT_EQ(statusOf(unsupported, "(op) amax.default aten.amax.default" + raised), Status::Reproduced);
    EXPECT_EQ(statusOf(unsupported, "(op) aten.amin.default" + raised), Status::FailedOtherwise);
    EXPECT_EQ(statusOf(unsupported, "NameError: name 'x' is not defined"), Status::FailedOtherwise);
    EXPECT_EQ(statusOf(unsupported, "ModuleNotFoundError: No module named 'tico'"), Status::CouldNotRun);

    const Failure remarked{.message =
                               "Failed to export flatbuffer: (LiteRT has no operator for stablehlo.xor)"};
    EXPECT_EQ(statusOf(remarked, "ValueError: Failed to export flatbuffer: "), Status::Reproduced);

    const Failure mismatch{.kind = Failure::Kind::Mismatch, .stage = "compare", .type = "magnitude"};
    EXPECT_EQ(statusOf(mismatch, "AssertionError: Tensor-likes are not close!"), Status::Reproduced);
    EXPECT_EQ(statusOf(mismatch, "The values for attribute 'shape' do not match"), Status::FailedOtherwise);
    EXPECT_EQ(statusOf({.type = "KeyError", .message = "17"}, "NameError: name 'x' is not defined"),
              Status::FailedOtherwise);
    EXPECT_EQ(statusOf(mismatch, "RuntimeError: cannot allocate"), Status::FailedOtherwise);

    const Failure property{
        .stage = "artifact", .type = "undelegated", .message = "aten.topk.values misses the delegate"};
    EXPECT_EQ(statusOf(property, "AssertionError: " + property.message), Status::Reproduced);

    const Failure crash{.kind = Failure::Kind::Run, .stage = "run", .type = "SIGSEGV"};
    EXPECT_EQ(statusOf(crash, "", {Exit::Cause::Signalled, SIGSEGV}), Status::Reproduced);
    EXPECT_EQ(statusOf(crash, "", {Exit::Cause::Signalled, SIGKILL}), Status::FailedOtherwise);
}

} // namespace
} // namespace fxsleuth::minifier
