#include "core/process/data_transfer.h"
#include "core/process/scratch.h"
#include "core/support/error.h"
#include "core/support/installation.h"
#include "tests/core/process/processes.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <cmath>
#include <csignal>

namespace fxsleuth {
namespace {

using namespace testing;

class WorkerTest : public Test {
protected:
    Json act(Json request = {}, const Limits& limits = {}, const Worker::EventHandler& onEvent = {}) {
        request["command"] = "act";
        return worker->call(request, limits, onEvent);
    }
    int pid() { return act()["pid"]; }
    void useScript(const std::string& script) { worker.emplace("the sample", Command{{"sh", "-c", script}}); }

    std::optional<Worker> worker{std::in_place, "the sample",
                                 Command{{installation::program("sample_worker")}}};
};

TEST_F(WorkerTest, StaysWarmAndKeepsEachCallsLog) {
    const int first = act({{"print", "{\"reply\": 1}\n"}})["pid"];
    EXPECT_EQ(worker->log(), "{\"reply\": 1}\n");
    EXPECT_EQ(pid(), first);
    EXPECT_EQ(worker->log(), "");
}

TEST_F(WorkerTest, CarriesAnyBytesAndLargeMessages) {
    std::string everyByte = "größe";
    for (int byte = 0; byte < 256; ++byte)
        everyByte += static_cast<char>(byte);
    const std::string large(2'000'000, 'x');
    const Json echo = act({{everyByte, everyByte}, {"print", large}})["request"];
    EXPECT_EQ(echo.at(everyByte).get<std::string>(), everyByte);
    EXPECT_TRUE(echo["print"] == large);
    EXPECT_LT(worker->log().size(), 300'000);
}

TEST_F(WorkerTest, SurvivesARefusedRequest) {
    const int first = pid();
    EXPECT_THAT(([&] { act({{"refuse", "bad input"}}); }), ThrowsMessage<Error>(StrEq("bad input")));
    EXPECT_THAT(([&] { worker->call({{"command", "dance"}}, {}); }),
                ThrowsMessage<Error>(HasSubstr("dance")));
    EXPECT_EQ(pid(), first);
}

TEST_F(WorkerTest, DeliversEventsAndLogFromBeforeACrashThenRestarts) {
    const int first = pid();
    std::vector<int> events;
    try {
        act({{"events", {1, 2, 3}}, {"print", "last words"}, {"signal", SIGKILL}}, {},
            [&](const Json& event) { events.push_back(event); });
        FAIL() << "the crash went unnoticed";
    } catch (const WorkerLost& lost) {
        EXPECT_EQ(lost.exit.name(), "SIGKILL");
        EXPECT_EQ(lost.log, "last words");
    }
    EXPECT_THAT(events, ElementsAre(1, 2, 3));
    EXPECT_NE(pid(), first);
}

TEST_F(WorkerTest, IsReplacedAfterAHang) {
    const int first = pid();
    EXPECT_THAT(([&] { act({{"hang", true}}, {.timeout = Seconds(0.1)}); }),
                ThrowsMessage<WorkerLost>(StrEq("timed out")));
    EXPECT_TRUE(test::dies(first));
    EXPECT_NE(pid(), first);
}

TEST_F(WorkerTest, IsKilledByACancel) {
    const int first = pid();
    std::stop_source source;
    EXPECT_THROW(act({{"events", {1}}, {"hang", true}}, {.stop = source.get_token()},
                     [&](const Json&) { source.request_stop(); }),
                 Cancelled);
    EXPECT_TRUE(test::dies(first));
    EXPECT_NE(pid(), first);
}

TEST_F(WorkerTest, DoesNotBlameARequestForAnEarlierDeath) {
    const int first = pid();
    ::kill(first, SIGKILL);
    siginfo_t info{};
    ASSERT_EQ(::waitid(P_PID, first, &info, WEXITED | WNOWAIT), 0);
    EXPECT_NE(pid(), first);
}

TEST_F(WorkerTest, TakesItsProcessAndTemporaryFilesWithIt) {
    const Json reply = act();
    const fs::path temporary = reply["tmpdir"].get<std::string>();
    writeFile(temporary / "litter", "");
    worker.reset();
    EXPECT_TRUE(test::dies(reply["pid"]));
    EXPECT_FALSE(fs::exists(temporary));
}

TEST_F(WorkerTest, ReportsABrokenStartAsAnError) {
    useScript("echo Traceback; echo No module named x; exit 1");
    EXPECT_THAT([&] { act(); }, ThrowsMessage<Error>(AllOf(HasSubstr("cannot start the sample"),
                                                           HasSubstr("code 1: No module named x"))));
    useScript(R"(echo '{"protocol": 0}' >&3)");
    EXPECT_THAT([&] { act(); }, ThrowsMessage<Error>(HasSubstr("version 1")));
    useScript(R"(echo '{"protocol": 1}' >&3; echo nonsense >&3)");
    EXPECT_THAT([&] { act(); }, ThrowsMessage<Error>(HasSubstr("outside the worker protocol")));
}

TEST_F(WorkerTest, TimesOutWhenItHangsUpAndLingers) {
    useScript(R"(echo '{"protocol": 1}' >&3; exec sleep 1000 3>&-)");
    EXPECT_THROW(act({{"print", std::string(1'000'000, 'x')}}, {.timeout = Seconds(0.2)}), WorkerLost);
}

TEST(DataTransfer, KeepsValuesStridesAndSharing) {
    const Tensor matrix = Tensor::of<float>({2, 3}, {0, 1, 2, 3, 4, 5});
    const Tensor column(DType::Float32, {2}, {3}, 1, matrix.storage());
    std::vector<Datum> data;
    {
        const ScratchFolder folder;
        const Json description =
            exportData({Tensor::of<int8_t>({}, {7}), matrix, column, Tensor(), Datum(), true, INT64_MIN, 0.1,
                        -HUGE_VAL, std::nan(""), std::string("text")},
                       folder.path() / "data");
        data = importData(Json::parse(description.dump()));
    }
    const std::vector<Tensor> tensors = tensorsIn(data);
    ASSERT_EQ(tensors.size(), 4);
    EXPECT_THAT(tensors[0].toInts(), ElementsAre(7));
    EXPECT_THAT(tensors[2].toDoubles(), ElementsAre(1, 4));
    EXPECT_THAT(tensors[2].strides(), ElementsAre(3));
    EXPECT_EQ(tensors[2].storage().data(), tensors[1].storage().data());
    EXPECT_EQ(reinterpret_cast<uintptr_t>(tensors[1].storage().data()) % 64, 0);
    EXPECT_EQ(tensors[3].count(), 0);
    EXPECT_EQ(data[4].index(), 0);
    EXPECT_TRUE(std::get<bool>(data[5]));
    EXPECT_EQ(std::get<int64_t>(data[6]), INT64_MIN);
    EXPECT_EQ(std::get<double>(data[7]), 0.1);
    EXPECT_EQ(std::get<double>(data[8]), -HUGE_VAL);
    EXPECT_TRUE(std::isnan(std::get<double>(data[9])));
    EXPECT_EQ(std::get<std::string>(data[10]), "text");
}

TEST(DataTransfer, RefusesATensorBeyondItsFile) {
    const ScratchFolder folder;
    Json description = exportData({Tensor::of<float>({2}, {1, 2})}, folder.path() / "data");
    description["values"][0]["storage_start"] = 4;
    EXPECT_THROW(importData(description), Error);
}

} // namespace
} // namespace fxsleuth
