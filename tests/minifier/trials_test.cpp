#include "minifier/result_json.h"
#include "minifier/trials/capacity.h"
#include "minifier/trials/journal.h"
#include "tests/minifier/faults.h"

#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <thread>

namespace fxsleuth::minifier {
namespace {

using test::faultAt;
using test::huntWith;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const test::Fault kFarApart = faultAt({"neg_3", "neg_16"});

TEST(Jobs, RunAheadWithoutChangingTheResult) {
    std::atomic<int> running = 0;
    std::atomic<bool> haveOverlapped = false;
    const test::Fault slow = [&](const Graph& graph) {
        haveOverlapped = ++running > 1 || haveOverlapped;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        --running;
        return kFarApart(graph);
    };
    HuntSettings settings = test::nodesOnly();
    const std::string alone = resultJson(huntWith(slow, settings));
    EXPECT_FALSE(haveOverlapped);
    for (const int jobs : {2, 5}) {
        settings.jobs = jobs;
        EXPECT_EQ(resultJson(huntWith(slow, settings)), alone);
    }
    EXPECT_TRUE(haveOverlapped);
}

TEST(Jobs, FollowFromCoresAndMemory) {
    constexpr size_t kGigabyte = 1 << 30;
    EXPECT_EQ((Capacity{.cores = 4, .freeBytes = 64 * kGigabyte, .bytesPerJob = kGigabyte}.jobs()), 4);
    EXPECT_EQ((Capacity{.cores = 4, .freeBytes = 7 * kGigabyte, .bytesPerJob = 3 * kGigabyte}.jobs()), 2);
    EXPECT_EQ((Capacity{.cores = 4, .freeBytes = kGigabyte, .bytesPerJob = 3 * kGigabyte}.jobs()), 1);
    EXPECT_EQ((Capacity{.cores = 0, .freeBytes = kGigabyte}.jobs()), 1);
    EXPECT_GT(Capacity::measure().freeBytes, 0);
}

TEST(Budget, OfTrialsLeavesTheBestSoFar) {
    HuntSettings settings = test::nodesOnly();
    settings.budget.trials = 3;
    const HuntResult result = huntWith(faultAt({"neg_3"}), settings);
    EXPECT_TRUE(result.ranOutOfBudget);
    EXPECT_FALSE(result.wasCancelled);
    EXPECT_EQ(result.trials, 3);
    EXPECT_EQ(result.culprits.at(0).model.graph().nodes.size(), 10);
    EXPECT_FALSE(result.culprits[0].isFinished);
}

TEST(Budget, OfTimeSparesTheWholeModel) {
    HuntSettings settings = test::nodesOnly();
    settings.budget.time = Seconds(0.001);
    const auto slow = [](const Graph& graph) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        return kFarApart(graph);
    };
    const HuntResult result = huntWith(slow, settings);
    EXPECT_TRUE(result.ranOutOfBudget);
    EXPECT_EQ(result.culprits.at(0).nodes.size(), 20);
}

TEST(Flaky, FailuresAreReportedAndStillTraced) {
    for (const int period : {2, 3, 4}) {
        int meetings = 0;
        const auto sometimes = [&](const Graph& graph) {
            const auto failure = faultAt({"neg_2"})(graph);
            return failure && ++meetings % period == 0 ? std::nullopt : failure;
        };
        const HuntResult result = huntWith(sometimes, test::nodesOnly());
        EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_2")) << period;
        EXPECT_TRUE(result.isFlaky) << period;
        EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("flaky")));
    }
}

TEST(Flaky, IsNotSaidOfAFaultThatOtherNodesHide) {
    const auto hidden = [](const Graph& graph) {
        return graph.nodes.size() == 10 ? std::nullopt : faultAt({"neg_2"})(graph);
    };
    const HuntResult result = huntWith(hidden, test::nodesOnly());
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_2"));
    EXPECT_FALSE(result.isFlaky);
}

Answer failingWith(size_t messageSize, size_t logSize) {
    return {.failure = Failure{.message = std::string(messageSize, 'm'),
                               .log = "start" + std::string(logSize, 'l') + "end"}};
}

TEST(VerdictCache, DropsOldLogsAndKeepsTheirVerdicts) {
    VerdictCache cache;
    for (int trial = 0; trial < 1000; ++trial)
        cache.add(std::to_string(trial), failingWith(100, 100'000));
    size_t logBytes = 0;
    for (const VerdictCache::Entry& entry : cache.entries())
        logBytes += entry.answer.printed().size();
    EXPECT_LE(logBytes, VerdictCache::kMostLogBytes);
    ASSERT_EQ(cache.entries().size(), 1000);
    EXPECT_EQ(cache.find("0")->failure->message.size(), 100);
    const std::string& latest = cache.find("999")->printed();
    EXPECT_EQ(latest.size(), VerdictCache::kLongestLog);
    EXPECT_THAT(latest, testing::AllOf(testing::StartsWith("start"), testing::EndsWith("end")));
}

TEST(Journal, StaysWithinItsLimitAndResumesFromTheLatestVerdicts) {
    constexpr int kTrials = 300;
    constexpr size_t kMessageSize = 50'000;
    const ScratchFolder folder;
    const Model model = test::chain();
    HuntSettings settings{.journal = folder.path() / kJournalFile};
    Journal journal(model, settings);
    journal.begin({});
    for (int trial = 0; trial < kTrials; ++trial) {
        journal.keep(std::to_string(trial), failingWith(kMessageSize, 50'000));
        ASSERT_LE(fs::file_size(settings.journal),
                  VerdictCache::kMostBytes + VerdictCache::kMostLogBytes + Journal::kMostAppendedBytes);
    }
    settings.resumes = true;
    const Journal resumed(model, settings);
    for (const Journal* each : std::array<const Journal*, 2>{&journal, &resumed}) {
        const int capacity = VerdictCache::kMostBytes / kMessageSize;
        EXPECT_EQ(each->find(std::to_string(kTrials - capacity - 1)), nullptr);
        for (int trial = kTrials - capacity + 5; trial < kTrials; ++trial)
            EXPECT_NE(each->find(std::to_string(trial)), nullptr) << trial;
    }
}

class Resume : public testing::Test {
protected:
    Resume() {
        settings.journal = folder.path() / "out/hunt.jsonl";
        HuntSettings cutShort = settings;
        cutShort.budget.trials = kTrialsBefore;
        huntWith(kFarApart, cutShort, model);
        settings.resumes = true;
    }

    static constexpr int kTrialsBefore = 8;
    const ScratchFolder folder;
    const Model model = test::chain();
    HuntSettings settings = test::nodesOnly();
};

TEST_F(Resume, RepeatsOnlyTheWholeModelAndTheBest) {
    std::ofstream(settings.journal, std::ios::app) << R"({"candidate": "cut sho)";
    const HuntResult result = huntWith(kFarApart, settings, model);
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_3", "neg_16"));
    EXPECT_EQ(result.trials, huntWith(kFarApart, test::nodesOnly()).trials - kTrialsBefore + 2);
    EXPECT_GT(result.resumedTrials, 0);
}

TEST_F(Resume, GetsFurtherOnEveryBudget) {
    settings.budget.trials = 1;
    const int needed = huntWith(kFarApart, test::nodesOnly()).trials - kTrialsBefore;
    for (int run = 1; run <= needed; ++run)
        EXPECT_EQ(huntWith(kFarApart, settings, model).ranOutOfBudget, run < needed) << run;
}

TEST_F(Resume, GivesNoResultThatIsWorseThanTheEarlierOne) {
    std::stop_source stop;
    EXPECT_THROW(huntWith(kFarApart, settings, model,
                          {.onTrial = [&](const Progress&) { stop.request_stop(); }}, stop.get_token()),
                 Cancelled);
}

TEST_F(Resume, StartsAfreshIfTheBestNoLongerFails) {
    const HuntResult result = huntWith(faultAt({"neg_19"}), settings, model);
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_19"));
    EXPECT_EQ(result.resumedTrials, 0);
    EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("afresh")));
}

TEST_F(Resume, ANewHuntTrustsNoOldVerdict) {
    settings.resumes = false;
    const HuntResult result = huntWith(faultAt({"neg_3"}), settings, model);
    EXPECT_THAT(result.culprits.at(0).nodes, ElementsAre("neg_3"));
    EXPECT_EQ(result.trials, huntWith(faultAt({"neg_3"}), test::nodesOnly()).trials);
}

TEST_F(Resume, RefusesAnotherHuntAndKeepsItsFile) {
    const std::string before(mapFile(settings.journal).text());
    Program other = model.program();
    other.graph.nodes[0].op = "aten.abs.default";
    EXPECT_THAT([&] { huntWith(kFarApart, settings, Model::store(other)); },
                ThrowsMessage<Error>(HasSubstr("another model")));
    settings.tolerance.rtol = 0.5;
    EXPECT_THAT([&] { huntWith(kFarApart, settings, model); },
                ThrowsMessage<Error>(HasSubstr("other options")));
    EXPECT_EQ(mapFile(settings.journal).text(), before);
}

TEST_F(Resume, LeavesAFileThatIsNotOurs) {
    writeFile(settings.journal, "{\"mine\": 1}\n");
    settings.resumes = false;
    EXPECT_THAT([&] { huntWith(kFarApart, settings, model); }, ThrowsMessage<Error>(HasSubstr("not a hunt")));
    EXPECT_EQ(mapFile(settings.journal).text(), "{\"mine\": 1}\n");
}

} // namespace
} // namespace fxsleuth::minifier
