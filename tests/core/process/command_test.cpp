#include "core/process/command.h"
#include "core/process/scratch.h"
#include "core/support/error.h"
#include "tests/core/process/processes.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fcntl.h>

namespace fxsleuth {
namespace {

using namespace testing;

CommandResult shell(const std::string& script, const Limits& limits = {}, std::string_view input = {}) {
    return runCommand({.arguments = {"sh", "-c", script}}, limits, input);
}

auto openDescriptors() {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

TEST(Command, SeparatesOutputErrorsAndExitCode) {
    const CommandResult result = shell("cat; echo oops >&2; exit 3", {}, "hello");
    EXPECT_EQ(result.output, "hello");
    EXPECT_EQ(result.errors, "oops\n");
    EXPECT_EQ(result.exit.describe(), "exited with code 3");
}

TEST(Command, NamesTheSignalThatKilledIt) {
    EXPECT_EQ(shell("kill -s TERM $$").exit.describe(), "was killed by SIGTERM");
}

TEST(Command, AddsToOurEnvironment) {
    const CommandResult result = runCommand({{"env"}, {"HOME=/elsewhere", "EXTRA=a b"}}, {});
    EXPECT_THAT(result.output,
                AllOf(HasSubstr("HOME=/elsewhere\n"), HasSubstr("EXTRA=a b\n"), HasSubstr("PATH=")));
    EXPECT_THAT(result.output, Not(HasSubstr("\nHOME=")));
}

TEST(Command, ReportsAMissingProgram) {
    EXPECT_THAT([] { runCommand({{"/no/such/program"}}, {}); },
                ThrowsMessage<Error>(HasSubstr("cannot start /no/such/program")));
}

TEST(Command, CarriesLargeInputAndOutputWhole) {
    std::string input;
    for (int i = 0; i < 1'000'000; ++i)
        input += std::to_string(i);
    EXPECT_TRUE(shell("cat", {}, input).output == input);
    EXPECT_TRUE(shell("exec <&-", {}, input).exit.isSuccess());
}

TEST(Command, KeepsBothEndsOfAFloodedLog) {
    const std::string log = shell("{ echo first; yes | head -c 5000000; echo last; } >&2").errors;
    EXPECT_LT(log.size(), 300'000);
    EXPECT_TRUE(log.starts_with("first\n"));
    EXPECT_TRUE(log.ends_with("last\n"));
    EXPECT_NE(log.find("bytes left out"), std::string::npos);
}

TEST(Command, TimesOutEvenWhileItPrints) {
    EXPECT_EQ(shell("yes >&2", {.timeout = Seconds(0.2)}).exit.cause, Exit::Cause::TimedOut);
}

TEST(Command, KillsWhatItLeavesRunning) {
    const CommandResult result = shell("sleep 1000 & echo $!");
    EXPECT_TRUE(result.exit.isSuccess());
    EXPECT_TRUE(test::dies(std::stoi(result.output)));
}

TEST(Command, CancellingKillsItsDescendants) {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "pid";
    std::stop_source source;
    const std::jthread canceller([&] {
        while (!fs::exists(file))
            std::this_thread::yield();
        source.request_stop();
    });
    const Command command{{"sh", "-c", R"(sleep 1000 & echo $! >"$0.new"; mv "$0.new" "$0"; wait)", file}};
    EXPECT_THROW(runCommand(command, {.stop = source.get_token()}), Cancelled);
    EXPECT_TRUE(test::dies(std::stoi(std::string(mapFile(file).text()))));
}

TEST(Command, InheritsNeitherDescriptorsNorIgnoredSignals) {
    const FileDescriptor inheritable(::open("/dev/null", O_RDONLY));
    EXPECT_EQ(shell(fmt::format("test -e /proc/$$/fd/{}", inheritable.get())).exit.code, 1);
    const auto previous = std::signal(SIGTERM, SIG_IGN);
    EXPECT_EQ(shell("kill -s TERM $$").exit.name(), "SIGTERM");
    std::signal(SIGTERM, previous);
}

TEST(Command, RunsFromSeveralThreadsWithoutLeaks) {
    shell("true");
    const auto before = openDescriptors();
    std::vector<std::jthread> threads(8);
    for (size_t id = 0; id < threads.size(); ++id) {
        threads[id] = std::jthread([id] {
            for (int round = 0; round < 10; ++round) {
                const std::string text = fmt::format("{}.{}", id, round);
                EXPECT_EQ(shell("cat", {}, text).output, text);
            }
        });
    }
    threads.clear();
    EXPECT_EQ(openDescriptors(), before);
}

TEST(ScratchFolder, IsPrivateAndGoesWithItsContents) {
    fs::path path;
    {
        const ScratchFolder folder;
        path = folder.path();
        EXPECT_NE(ScratchFolder().path(), path);
        EXPECT_EQ(fs::status(path.parent_path()).permissions(), fs::perms::owner_all);
        writeFile(path / "file", "text");
    }
    EXPECT_FALSE(fs::exists(path));
}

} // namespace
} // namespace fxsleuth
