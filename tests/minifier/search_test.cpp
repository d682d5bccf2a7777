#include "minifier/search.h"
#include "tests/minifier/programs.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

/// A chain with skip connections.
SearchSpace randomSpace(std::mt19937& random, size_t size) {
    SearchSpace space{.neighbours = std::vector<std::vector<size_t>>(size)};
    const auto link = [&](size_t a, size_t b) {
        space.neighbours[a].push_back(b);
        space.neighbours[b].push_back(a);
    };
    for (size_t node = 1; node < size; ++node) {
        link(node - 1, node);
        if (node > 6 && random() % 4 == 0)
            link(node - 2 - random() % 5, node);
    }
    return space;
}

struct Found {
    NodeSet nodes;
    size_t trials = 0;
};

Found search(const SearchSpace& space, const std::function<bool(const NodeSet&)>& fails) {
    std::set<NodeSet> asked;
    const auto oracle = [&](const NodeSet& nodes, std::string_view) {
        EXPECT_FALSE(nodes.empty());
        EXPECT_TRUE(asked.insert(nodes).second) << "a trial was repeated";
        return fails(nodes);
    };
    NodeSet nodes = Search(space, oracle).run();
    return {std::move(nodes), asked.size()};
}

Found searchFor(const SearchSpace& space, const NodeSet& fault) {
    return search(space, [&](const NodeSet& nodes) { return std::ranges::includes(nodes, fault); });
}

TEST(Search, FindsPlantedFaultsInFewTrials) {
    std::mt19937 random(1);
    double logTrials = 0;
    int cases = 0;
    for (int round = 0; round < 40; ++round) {
        const SearchSpace space = randomSpace(random, 256);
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
    SearchSpace space = randomSpace(random, 1000);
    space.blamed = {500};
    EXPECT_EQ(searchFor(space, {500}).trials, 1);
    EXPECT_LE(searchFor(space, {499, 500}).trials, 10);
    EXPECT_EQ(searchFor(space, {7}).nodes, NodeSet{7});
}

TEST(Search, KeepsCompanionsAndNothingElse) {
    std::mt19937 random(4);
    for (int round = 0; round < 40; ++round) {
        SearchSpace space = randomSpace(random, 60);
        space.companions.resize(60);
        // In each six nodes, the first two need each other, and the third needs them.
        for (size_t node = 0; node < 60; node += 6) {
            space.companions[node] = {node + 1};
            space.companions[node + 1] = space.companions[node + 2] = {node};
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
    EXPECT_EQ(search(randomSpace(random, 50), fails).nodes, (NodeSet{20, 21}));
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
    EXPECT_LE(found.trials, 11);
    EXPECT_EQ(search({}, [](const NodeSet&) { return true; }).trials, 0);
}

} // namespace
} // namespace fxsleuth::minifier
