#include "core/process/command.h"
#include "core/support/installation.h"
#include "minifier/arguments.h"
#include "minifier/export.h"
#include "minifier/result_json.h"
#include "minifier/search/search.h"
#include "minifier/selection/node_list.h"
#include "minifier/selection/tester.h"
#include "minifier/stored.h"
#include "minifier/trials/allowance.h"
#include "tests/minifier/faults.h"
#include "tests/minifier/programs.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <thread>

namespace fxsleuth::minifier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSubsetOf;
using testing::IsSupersetOf;
using testing::ThrowsMessage;

using test::chain;
using test::faultAt;
using test::nodesOnly;

using Kind = PredicateSettings::Kind;
using Names = std::vector<std::string>;

NodeSet someOf(std::mt19937& random, const NodeSet& nodes, size_t count) {
    NodeSet chosen;
    std::ranges::sample(nodes, std::back_inserter(chosen), count, random);
    return chosen;
}

Names namesOf(const Graph& graph, const NodeSet& nodes) {
    Names names;
    for (const size_t node : nodes)
        names.push_back(graph.nodes[node].name);
    return names;
}

struct Watched {
    HuntResult result;
    std::vector<Progress> trials;
};

Watched watch(const test::Fault& fault, const HuntSettings& settings, const Model& model = chain()) {
    Watched watched;
    const auto keep = [&](const Progress& trial) { watched.trials.push_back(trial); };
    watched.result = test::huntWith(fault, settings, model, {.onTrial = keep});
    return watched;
}

TEST(Pins, TheSearchEndsWithThemAndWhatTheFaultNeedsBesides) {
    for (unsigned seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        std::vector<SearchSpace::Point> points(8 + random() % 120);
        for (size_t node = 1; node < points.size(); ++node) {
            points[node] = {.neighbours = {node - 1}, .op = random() % 9, .kind = random() % 20};
            points[node - 1].neighbours.push_back(node);
            if (random() % 8 == 0)
                points[node].companions = {node - 1};
        }
        const SearchSpace space(points);
        const NodeSet all = nodeRange(0, space.size());
        const NodeSet fault = someOf(random, all, 1 + random() % 3);
        const SearchPlan plan{.start = all,
                              .hints = {someOf(random, all, random() % 2)},
                              .pinned = space.withCompanions(unionOf(someOf(random, all, 1 + random() % 3),
                                                                     someOf(random, fault, random() % 3)))};
        const auto oracle = [&](const NodeSet& nodes, std::string_view) {
            EXPECT_THAT(nodes, IsSupersetOf(plan.pinned));
            return std::ranges::includes(nodes, fault);
        };
        EXPECT_EQ(Search(space, plan, oracle).run(), space.withCompanions(unionOf(fault, plan.pinned)));
    }
}

TEST(Selection, AHuntStaysWithinItAndKeepsThePins) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const Model model = Model::store(test::randomProgram(random, 24));
        const Graph& graph = model.graph();
        const NodeSet all = nodeRange(0, graph.nodes.size());
        const NodeSet within = someOf(random, all, 14);
        const NodeSet planted = someOf(random, within, 1 + seed % 2);
        const NodeSet pinned = someOf(random, all, seed % 3);
        const NodeSet outside = someOf(random, differenceOf(all, unionOf(within, pinned)), 1);
        HuntSettings settings = nodesOnly();
        settings.within = namesOf(graph, within);
        settings.pinned = namesOf(graph, pinned);
        settings.findsAll = seed >= 3;

        const auto [result, trials] =
            watch(test::firstOf({faultAt(namesOf(graph, outside), {.message = "other"}),
                                 faultAt(namesOf(graph, planted))}),
                  settings, model);
        ASSERT_EQ(result.culprits.size(), 1);
        EXPECT_EQ(result.culprits[0].nodes, namesOf(graph, unionOf(planted, pinned)));
        EXPECT_THAT(result.otherFailures, IsEmpty());
        EXPECT_EQ(trials.at(0).pass, "selection");
        for (const Progress& trial : trials) {
            if (trial.pass != "control") {
                EXPECT_THAT(trial.candidate, AllOf(IsSupersetOf(settings.pinned),
                                                   IsSubsetOf(namesOf(graph, unionOf(within, pinned)))));
            }
            EXPECT_EQ(trial.failure.has_value(),
                      trial.outcome == Outcome::SameFailure || trial.outcome == Outcome::OtherFailure);
            EXPECT_GT(trial.duration, Seconds::zero());
        }
    }
}

TEST(Selection, OneThatPassesOrIsUnknownIsNothingToMinify) {
    HuntSettings settings = nodesOnly();
    settings.within = {"neg_1", "neg_2"};
    const auto [result, trials] = watch(faultAt({"neg_9"}), settings);
    EXPECT_THAT(result.culprits, IsEmpty());
    EXPECT_THAT(result.note, HasSubstr("the selection (2 nodes) passes; there is nothing to minify"));
    ASSERT_EQ(trials.size(), 1);
    EXPECT_EQ(trials[0].candidate, settings.within);
    settings.pinned = {"ng_12"};
    EXPECT_THAT([&] { watch(faultAt({"neg_9"}), settings); },
                ThrowsMessage<Error>(HasSubstr("no node ng_12; the nearest is neg_12")));
}

TEST(Pins, SurviveBypassingShrinkingAndTheSearchForEveryCulprit) {
    HuntSettings settings = nodesOnly();
    settings.pinned = {"neg_4"};
    settings.findsAll = settings.shrinks = true;
    const auto [result, trials] = watch(
        test::firstOf({faultAt({"neg_3", "neg_5"}), faultAt({"neg_15"}, {.message = "another"})}), settings);
    ASSERT_EQ(result.culprits.size(), 2);
    EXPECT_THAT(result.culprits[0].nodes, ElementsAre("neg_3", "neg_4", "neg_5"));
    EXPECT_EQ(result.culprits[0].model.graph().nodes.size(), 3);
    EXPECT_THAT(result.culprits[1].nodes, ElementsAre("neg_4", "neg_15"));
    EXPECT_THAT(reportText(result, result.culprits[0]), HasSubstr("Some nodes were pinned"));
    for (const Progress& trial : trials)
        EXPECT_THAT(trial.candidate, testing::Contains("neg_4")) << trial.pass;

    const HuntResult atPin = watch(faultAt({"neg_4"}), settings).result;
    ASSERT_EQ(atPin.culprits.size(), 1);
    EXPECT_THAT(atPin.culprits[0].nodes, ElementsAre("neg_4"));
    EXPECT_THAT(atPin.warnings, ElementsAre(HasSubstr("the pinned nodes fail by themselves")));
}

TEST(Selection, IsPartOfAJournalsIdentity) {
    const ScratchFolder scratch;
    const Model model = chain();
    HuntSettings settings = nodesOnly();
    EXPECT_THAT(decidingArguments(model, settings),
                ElementsAre("--converter", "builtin", "--input-sets", "1"));
    settings.journal = scratch.path() / "hunt.jsonl";
    settings.within = parseNodeList(model.graph(), "neg_2..neg_17");
    settings.pinned = {"neg_3"};
    settings.budget.trials = 4;
    EXPECT_TRUE(test::huntWith(faultAt({"neg_9"}), settings, model).ranOutOfBudget);

    settings.budget = {};
    settings.resumes = true;
    std::ranges::reverse(settings.within);
    const HuntResult resumed = test::huntWith(faultAt({"neg_9"}), settings, model);
    EXPECT_EQ(resumed.resumedTrials, 3);
    EXPECT_THAT(resumed.culprits.at(0).nodes, ElementsAre("neg_3", "neg_9"));
    settings.pinned.clear();
    EXPECT_THAT([&] { test::huntWith(faultAt({"neg_9"}), settings, model); },
                ThrowsMessage<Error>(HasSubstr("--within neg_2..neg_17 --pin neg_3")));
}

TEST(Pause, ComesBeforeEachTrialAndYieldsToAStop) {
    std::stop_source stop;
    int turns = 0;
    int conversions = 0;
    const auto fault = [&](const Graph& graph) {
        EXPECT_EQ(++conversions, turns);
        return faultAt({"neg_9"})(graph);
    };
    const auto pause = [&] {
        if (++turns == 5)
            stop.request_stop();
    };
    const HuntResult result =
        test::huntWith(fault, nodesOnly(), chain(), {.beforeTrial = pause}, stop.get_token());
    EXPECT_TRUE(result.wasCancelled);
    EXPECT_EQ(result.trials, 4);
    EXPECT_EQ(conversions, 4);
}

TEST(Pause, StopsTheBudgetsClock) {
    constexpr Seconds kBudget(0.3);
    Allowance allowance({.time = kBudget}, {});
    allowance.start(0);
    allowance.exempt([&] {
        const bool wasSpent = allowance.stop().stop_requested();
        std::this_thread::sleep_for(2 * kBudget);
        EXPECT_EQ(allowance.stop().stop_requested(), wasSpent);
    });
    // It runs on afterwards.
    while (!allowance.stop().stop_requested())
        std::this_thread::sleep_for(kBudget / 10);
}

TEST(SelectionTester, GivesEachOutcomeWithItsLogAndOutlivesAStop) {
    const std::string script = "grep -q '\"neg_3\"' {} && { echo three >&2; exit 1; }; "
                               "grep -q '\"neg_8\"' {} && { echo eight >&2; exit 2; }; "
                               "grep -q '\"neg_12\"' {} && exit 125; echo fine";
    const Model model = chain();
    const HuntSettings settings{.predicate = {.kind = Kind::Script, .script = script}};
    SelectionTester tester(model, settings);
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(tester.test({"neg"}, {}, stop.get_token()), Cancelled);
    EXPECT_THROW(tester.test({}, {}, {}), Error);

    const SelectionVerdict three = tester.test({"neg_3", "neg_2"}, {}, {});
    EXPECT_EQ(three.summary, "script: the selection (2 nodes) fails in script: three");
    EXPECT_THAT(three.trial.candidate, ElementsAre("neg_2", "neg_3"));
    EXPECT_EQ(three.trial.outcome, Outcome::SameFailure);
    EXPECT_EQ(three.failsAsWholeModel, std::nullopt);
    EXPECT_EQ(tester.test({"neg_3"}, three.trial.failure, {}).failsAsWholeModel, true);
    const SelectionVerdict eight = tester.test({"neg_8"}, three.trial.failure, {});
    EXPECT_EQ(eight.failsAsWholeModel, false);
    EXPECT_EQ(eight.trial.outcome, Outcome::OtherFailure);
    EXPECT_EQ(eight.trial.log, "eight\n");
    EXPECT_EQ(tester.test({"neg_12"}, {}, {}).trial.outcome, Outcome::Invalid);
    const Progress passing = tester.test({"neg"}, {}, {}).trial;
    EXPECT_EQ(passing.outcome, Outcome::Pass);
    EXPECT_EQ(passing.log, "fine\n");

    const HuntSettings missing{.predicate = {.kind = Kind::Script, .script = "./no-such-script {}"}};
    EXPECT_THAT([&] { SelectionTester(model, missing).test({"neg"}, {}, {}); },
                ThrowsMessage<Error>(HasSubstr("cannot start")));
}

/// Forty nodes. Of each ten, nine are in "layers.N" and the last in "node_0", which is a node's name too.
Graph layeredGraph() {
    Graph graph;
    for (int node = 0; node < 40; ++node) {
        const std::string path = node % 10 == 9 ? "node_0" : fmt::format("layers.{}", node / 10);
        graph.nodes.push_back({.name = fmt::format("node_{}", node),
                               .metadata = std::make_shared<Metadata>(
                                   Metadata{{"nn_module_stack", "L,,Net;L," + path + ",Block"}})});
    }
    return graph;
}

TEST(NodeList, IsShortAndReadsBack) {
    const Graph graph = layeredGraph();
    const auto shortened = [&](std::string_view list) {
        return formatNodeList(graph, parseNodeList(graph, list));
    };
    EXPECT_EQ(shortened("node_3, node_1,node_2,node_1"), "node_1..node_3");
    EXPECT_EQ(shortened("node_10..node_18,node_25"), "layers.1,node_25");
    EXPECT_EQ(shortened("layers.0,layers.1,layers.2,layers.3"), "layers");
    EXPECT_EQ(shortened("node_9,node_19,node_29,node_39"), "node_0.*");
    EXPECT_EQ(shortened("layers,node_0.*"), "node_0..node_39");
    EXPECT_THAT(parseNodeList(graph, "node_0"), ElementsAre("node_0"));
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::mt19937 random(seed);
        const Names names = namesOf(graph, someOf(random, nodeRange(0, 40), 1 + random() % 40));
        const std::string list = formatNodeList(graph, names);
        EXPECT_EQ(parseNodeList(graph, list), names) << list;
        EXPECT_LE(list.size(), fmt::to_string(fmt::join(names, ",")).size());
    }
    for (const auto& [list, message] :
         {std::pair{"layer.2", "no node or module layer.2; the nearest is layers.2"},
          {"node_1..nod_22", "no node nod_22; the nearest is node_22"},
          {"node_5..node_2", "write node_2..node_5"},
          {"node_5..", "both of its ends"},
          {" , ", "is empty"}})
        EXPECT_THAT([&] { parseNodeList(graph, list); }, ThrowsMessage<Error>(HasSubstr(message)));
}

HuntSettings unusualSettings() {
    return {
        .converter = {.precision = Precision::Fp16,
                      .builtin = {.hasChannelsLastIo = true, .keepsComposites = true, .fixesSizes = true}},
        .predicate = {.kind = Kind::Convert, .script = "exit 1 {}", .operatorName = "neg"},
        .tolerance = {.rtol = 0.1, .atol = 1e-9},
        .timeout = Seconds(90.5),
        .release = TorchRelease{2, 8},
        .inputSets = 2,
        .within = {"neg_2", "neg_3", "neg_4", "neg_9"},
        .pinned = {"neg_11"},
        .findsAll = true,
        .shrinks = false,
        .replays = false,
        .jobs = 1,
        .budget = {.time = Seconds(600), .trials = 3}};
}

CommandResult runFxsleuth(Names words) {
    words.insert(words.begin(), (fs::read_symlink("/proc/self/exe").parent_path() / "fxsleuth").string());
    return runCommand({.arguments = std::move(words)}, {});
}

TEST(Arguments, MakeTheCommandLineDoTheSame) {
    const Model model = chain();
    for (const Kind kind : {Kind::Convert, Kind::Script, Kind::Op, Kind::Emits}) {
        SCOPED_TRACE(nameOf(kind));
        HuntSettings settings = unusualSettings();
        settings.predicate = {.kind = kind,
                              .script = "! grep -q '\"neg_3\"' {}",
                              .operatorName = kind == Kind::Emits ? "mul" : "neg"};
        settings.predicate.match = kind == Kind::Script ? "-x|code|exit" : "";
        const ScratchFolder scratch;
        Names words = minifyCommandLine(model, settings);
        words.insert(words.end(), {"-o", scratch.path().string(), "--json"});
        const CommandResult minified = runFxsleuth(words);
        // The one thing that result.json shows of a choice that was not used.
        if (kind == Kind::Convert || kind == Kind::Script)
            settings.predicate.operatorName.clear();
        const HuntResult result = hunt(model, settings, {}, {});
        EXPECT_EQ(result.culprits.empty(), kind == Kind::Convert);
        EXPECT_EQ(minified.output, resultJson(result)) << minified.errors;

        const CommandResult checked = runFxsleuth(checkCommandLine(model, settings, {"neg_3", "neg_9"}));
        EXPECT_EQ(checked.exit.code, kind == Kind::Convert ? 0 : 1) << checked.errors;
        EXPECT_THAT(
            checked.output,
            testing::StartsWith(SelectionTester(model, settings).test({"neg_3", "neg_9"}, {}, {}).summary));
    }
    EXPECT_EQ(fmt::to_string(fmt::join(toArguments(unusualSettings(), &model.graph()), " ")),
              "--converter builtin --precision fp16 --channels-last-io --composites --fixed-sizes "
              "--predicate convert "
              "--for-torch 2.8 --rtol 0.1 --atol 1e-09 --timeout 90.5 --within neg_2..neg_4,neg_9 --pin "
              "neg_11 --all "
              "--budget 3 --budget 600s --jobs 1 --no-shrink --no-replay");
}

TEST(Stored, SettingsComeBackAndTheFirstFormatStaysReadable) {
    const Json first =
        Json::parse(R"({"version": 1, "all": true, "anonymize": false, "atol": 1e-9, "rtol": 0.1,
        "budget_seconds": 600.0, "budget_trials": 3, "for_torch": {"major": 2, "minor": 8}, "input_sets": 2,
        "converter": {"name": "builtin", "precision": "fp16", "python": "", "options": [], "channels_last_io": true,
                      "composites": true, "fixed_sizes": true, "disabled_passes": [], "stop_after": ""},
        "predicate": {"kind": "convert", "script": "exit 1 {}", "operator": "neg", "match": ""},
        "jobs": 1, "merge_places": true, "pinned": ["neg_11"], "replay": false, "shrink": false, "timeout": 90.5,
        "within": ["neg_2", "neg_3", "neg_4", "neg_9"]})");
    EXPECT_EQ(encodeSettings(unusualSettings()), first);
    EXPECT_EQ(encodeSettings(decodeSettings(first)), first);
    EXPECT_EQ(encodeSettings(decodeSettings({{"added_later", 1}})), encodeSettings({}));
    EXPECT_EQ(decodeFailure(encodeFailure({.log = "\xff\n"})).log, "\xff\n");

    EXPECT_THAT([] { decodeSettings({{"version", 2}}); }, ThrowsMessage<Error>(HasSubstr("is from a newer")));
    for (const char* text :
         {"[]", R"({"jobs": 0})", R"({"jobs": 4294967297})", R"({"timeout": -1})", R"({"all": 1})",
          R"({"predicate": {"kind": "x"}})", R"({"within": [1]})", R"({"converter": {"options": ["x"]}})"})
        EXPECT_THAT([&] { decodeSettings(Json::parse(text)); }, ThrowsMessage<Error>(HasSubstr("damaged")))
            << text;
}

std::map<std::string, std::string> exportOf(const HuntResult& result) {
    const ScratchFolder scratch;
    exportResult(result, scratch.path());
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::recursive_directory_iterator(scratch.path())) {
        if (fs::is_regular_file(path))
            files[path.lexically_relative(scratch.path())] = mapFile(path).text();
    }
    return files;
}

TEST(Stored, AResultExportsAsTheOriginalDoes) {
    const Model zeta = Model::open(installation::resource("examples/zeta_net.pt2"));
    HuntResult result =
        hunt(zeta, {.predicate = {.kind = Kind::Convert}, .replays = false, .jobs = 1}, {}, {});
    ASSERT_EQ(result.culprits.size(), 1);
    Program second = chain().program();
    second.method = "second";
    result.culprits.push_back({.model = zeta, .failure = test::kRejected, .places = {{}}});
    result.culprits.push_back(
        {.model = chain().withOtherMethods({Model::store(second)}),
         .nodes = {"neg"},
         .ops = {"aten.neg.default"},
         .failure = {.kind = Failure::Kind::Mismatch, .stage = "compare", .message = "off", .log = "\xff"},
         .places = {{"neg"}, {"neg_1"}},
         .diagnosis = Diagnosis{.notes = {"A note."}},
         .modelRecovers = false,
         .findings = {.facts = {{Findings::Factor::Size, true, "when small"}},
                      .passingVariant = Findings::Variant{.change = "when small", .model = chain()},
                      .resized = {{"x", {8, 4}, {4, 4}}},
                      .madeUp = {"x"}},
         .anonymity = Anonymity{.realValuesKept = {"x"}, .keepsNames = true},
         .replay = ReplayResult{ReplayResult::Status::Passed, "it passed", "out", ScriptForm::Command}});
    result.otherFailures = {{test::kRejected, 7}};
    result.warnings = {"a warning"};

    StoredFiles files;
    const Json json = encodeResult(result, files);
    const auto original = exportOf(result);
    const auto restored = exportOf(decodeResult(json, files, {}));
    ASSERT_EQ(restored.size(), original.size());
    for (const auto& [name, contents] : original)
        EXPECT_TRUE(restored.at(name) == contents) << name;
    EXPECT_EQ(reportText(result, result.culprits[0]), original.at("culprit-1/report.md"));

    const Json leaves = json.flatten();
    for (const auto& [place, value] : leaves.items()) {
        if (value.is_null() || place.starts_with("/culprits/1") || place.starts_with("/culprits/2"))
            continue;
        Json damaged = json;
        damaged[Json::json_pointer(place)] = value.is_string() ? Json(7) : Json("text");
        EXPECT_THROW(decodeResult(damaged, files, {}), Error) << place;
    }
    EXPECT_THAT([&] { decodeResult(json, {}, {}); },
                ThrowsMessage<Error>(HasSubstr("culprit-1.pt2\" is missing")));
    files.begin()->second = files.begin()->second.slice(0, 100);
    EXPECT_THROW(decodeResult(json, files, {}), Error);
}

} // namespace
} // namespace fxsleuth::minifier
