#include "minifier/search/forecast.h"
#include "tests/minifier/programs.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

using Points = std::vector<SearchSpace::Point>;

/// A chain with skip connections, whose nodes are all different.
Points randomSpace(std::mt19937& random, size_t size) {
    Points points(size);
    const auto link = [&](size_t a, size_t b) {
        points[a].neighbours.push_back(b);
        points[b].neighbours.push_back(a);
    };
    for (size_t node = 1; node < size; ++node) {
        points[node].op = points[node].kind = node;
        link(node - 1, node);
        if (node > 6 && random() % 4 == 0)
            link(node - 2 - random() % 5, node);
    }
    return points;
}

struct Found {
    NodeSet nodes;
    size_t trials = 0;
    size_t nodesSent = 0;
};

Found search(const Points& points, const std::function<bool(const NodeSet&)>& fails, SearchPlan plan = {}) {
    Found found;
    std::set<NodeSet> asked;
    const auto oracle = [&](const NodeSet& nodes, std::string_view) {
        EXPECT_FALSE(nodes.empty());
        EXPECT_TRUE(asked.insert(nodes).second) << "a trial was repeated";
        ++found.trials;
        found.nodesSent += nodes.size();
        return fails(nodes);
    };
    plan.start = nodeRange(0, points.size());
    found.nodes = Search(SearchSpace(points), plan, oracle).run();
    return found;
}

Found searchFor(const Points& points, const NodeSet& fault, const SearchPlan& plan = {}) {
    return search(points, [&](const NodeSet& nodes) { return std::ranges::includes(nodes, fault); }, plan);
}

TEST(Search, FindsPlantedFaultsInFewTrials) {
    std::mt19937 random(1);
    double logTrials = 0;
    int cases = 0;
    for (int round = 0; round < 40; ++round) {
        const Points space = randomSpace(random, 256);
        const size_t at = random() % 80;
        for (const NodeSet& fault : {NodeSet{at}, {at, at + 1}, {at, at + 1, at + 2}, {at, at + 170}}) {
            const Found found = searchFor(space, fault);
            EXPECT_EQ(found.nodes, fault);
            logTrials += std::log(found.trials);
            ++cases;
        }
    }
    EXPECT_LT(std::exp(logTrials / cases), 16);
}

TEST(Search, TriesBlamedNodesFirstAndSurvivesWrongBlame) {
    std::mt19937 random(2);
    const Points space = randomSpace(random, 1000);
    const SearchPlan plan{.hints = {{500}}};
    EXPECT_EQ(searchFor(space, {500}, plan).trials, 1);
    EXPECT_LE(searchFor(space, {499, 500}, plan).trials, 10);
    EXPECT_EQ(searchFor(space, {7}, plan).nodes, NodeSet{7});
}

TEST(Search, SendsWindowsInsteadOfPrefixes) {
    std::mt19937 random(6);
    const Points space = randomSpace(random, 4096);
    // Prefixes alone would send ten times the model.
    const Found found = searchFor(space, {3500, 3501});
    EXPECT_EQ(found.nodes, (NodeSet{3500, 3501}));
    EXPECT_LT(found.nodesSent, 2 * space.size());
    const Found far = searchFor(space, {700, 3500});
    EXPECT_EQ(far.nodes, (NodeSet{700, 3500}));
    EXPECT_LT(far.nodesSent, 5 * space.size());
}

TEST(Search, FindsFaultsScatteredOverALargeGraph) {
    std::mt19937 random(10);
    const Points space = randomSpace(random, 600);
    for (size_t round = 0; round < 60; ++round) {
        std::set<size_t> fault;
        while (fault.size() < 2 + round % 3)
            fault.insert(random() % space.size());
        const Found found = searchFor(space, {fault.begin(), fault.end()});
        EXPECT_EQ(found.nodes, NodeSet(fault.begin(), fault.end()));
        EXPECT_LT(found.trials, 22 * fault.size());
    }
}

TEST(Search, LooksInOneOfManyLikeLayers) {
    std::mt19937 random(7);
    Points space = randomSpace(random, 4096);
    for (size_t node = 0; node < space.size(); ++node)
        space[node].kind = node % 32;
    const Found found = search(space, [](const NodeSet& nodes) {
        return std::ranges::any_of(nodes, [](size_t node) { return node % 32 == 20; });
    });
    EXPECT_EQ(found.nodes, NodeSet{20});
    EXPECT_LE(found.trials, 7);
    EXPECT_LT(found.nodesSent, 200);
}

TEST(Search, OnlyTrimsTheEndsOfABuildUp) {
    std::mt19937 random(8);
    const Found found = searchFor(randomSpace(random, 1600), nodeRange(400, 1000), {.isCoarse = true});
    EXPECT_LE(found.trials, 8);
    EXPECT_LE(found.nodes.size(), 600 + 2 * 100);
}

TEST(Search, AForecastHoldsTheNextQuestion) {
    std::mt19937 random(9);
    const SearchSpace space(randomSpace(random, 300));
    const SearchPlan plan{.start = nodeRange(0, 300)};
    Answers answers;
    std::vector<NodeSet> expected{nodeRange(0, 150)};
    Search(space, plan, [&](const NodeSet& nodes, std::string_view) {
        EXPECT_NE(std::ranges::find(expected, nodes), expected.end());
        expected = forecastQuestions(space, plan, answers, nodes, 2);
        return answers[nodes] = std::ranges::includes(nodes, NodeSet{40, 250, 251});
    }).run();
    EXPECT_GT(answers.size(), 10);
}

TEST(Search, KeepsCompanionsAndNothingElse) {
    std::mt19937 random(4);
    for (int round = 0; round < 40; ++round) {
        Points space = randomSpace(random, 60);
        // In each six nodes, the first two need each other, and the third needs them.
        for (size_t node = 0; node < 60; node += 6) {
            space[node].companions = {node + 1};
            space[node + 1].companions = space[node + 2].companions = {node};
        }
        const NodeSet fault{random() % 30, 30 + random() % 30};
        const auto withCompanions = [](const NodeSet& nodes) {
            std::set<size_t> all(nodes.begin(), nodes.end());
            for (const size_t node : nodes) {
                if (node % 6 < 3)
                    all.insert({node - node % 6, node - node % 6 + 1});
            }
            return NodeSet(all.begin(), all.end());
        };
        const Found found = search(space, [&](const NodeSet& nodes) {
            EXPECT_EQ(nodes, withCompanions(nodes));
            return std::ranges::includes(nodes, fault);
        });
        EXPECT_EQ(found.nodes, withCompanions(fault));
    }
}

TEST(Search, FindsTheSmallerOfTwoSettingsInWhichANodeFails) {
    std::mt19937 random(5);
    const auto fails = [](const NodeSet& nodes) {
        return std::ranges::includes(nodes, NodeSet{18, 19, 20}) ||
               std::ranges::includes(nodes, NodeSet{20, 21});
    };
    Points space = randomSpace(random, 50);
    EXPECT_EQ(search(space, fails, {.hints = {{19, 20}}}).nodes, (NodeSet{20, 21}));
    for (size_t node = 0; node < space.size(); ++node)
        space[node].op = node == 20 ? 1 : 0;
    EXPECT_EQ(search(space, fails).nodes, (NodeSet{20, 21}));
}

TEST(Search, FindsAFaultOfManyNodes) {
    std::mt19937 random(3);
    NodeSet fault;
    for (size_t node = 3; node < 200; node += 13)
        fault.push_back(node);
    EXPECT_EQ(searchFor(randomSpace(random, 200), fault).nodes, fault);
}

TEST(Search, EndsOneMinimalWhateverTheAnswers) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        std::mt19937 random(seed);
        const size_t size = 1 + random() % 40;
        const unsigned odds = 2 + random() % 12;
        std::map<NodeSet, bool> answers;
        const auto fails = [&](const NodeSet& nodes) {
            return answers.try_emplace(nodes, nodes.size() == size || random() % odds == 0).first->second;
        };
        const NodeSet best = search(randomSpace(random, size), fails).nodes;
        ASSERT_TRUE(answers.at(best)) << seed;
        for (size_t i = 0; i < best.size() && best.size() > 1; ++i) {
            NodeSet smaller = best;
            std::erase(smaller, best[i]);
            EXPECT_FALSE(answers.at(smaller)) << seed;
        }
    }
}

TEST(Search, GivesUpEarlyIfNoCutFails) {
    std::mt19937 random(4);
    const Found found = search(randomSpace(random, 1024), [](const NodeSet&) { return false; });
    EXPECT_EQ(found.nodes.size(), 1024);
    EXPECT_LE(found.trials, 21);
    EXPECT_EQ(search({}, [](const NodeSet&) { return true; }).trials, 0);
}

} // namespace
} // namespace fxsleuth::minifier
