#include "core/builtin/passes/layout/minimum_cut.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace fxsleuth::builtin {
namespace {

struct Edge {
    size_t from;
    size_t to;
    int64_t capacity;
};

/// Tries every cut. Each vertex that one of the cheapest has on the source's side is there in the answer.
std::vector<bool> cutByBruteForce(size_t vertices, const std::vector<Edge>& edges) {
    int64_t least = FlowNetwork::kUnlimited;
    uint32_t best = 0;
    for (uint32_t others = 0; others < 1U << (vertices - 2); ++others) {
        const uint32_t side = others << 2 | 1U << FlowNetwork::kSource;
        int64_t cost = 0;
        for (const auto& [from, to, capacity] : edges) {
            if ((side >> from & 1) == 1 && (side >> to & 1) == 0)
                cost = cost > FlowNetwork::kUnlimited - capacity ? FlowNetwork::kUnlimited : cost + capacity;
        }
        if (cost <= least)
            best = cost < least ? side : best | side;
        least = std::min(least, cost);
    }
    std::vector<bool> isWithSource(vertices);
    for (size_t vertex = 0; vertex < vertices; ++vertex)
        isWithSource[vertex] = (best >> vertex & 1) == 1;
    return isWithSource;
}

TEST(MinimumCut, AgreesWithBruteForce) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const size_t vertices = 2 + random() % 9;
        FlowNetwork network;
        for (size_t i = 2; i < vertices; ++i)
            network.addVertex();
        std::vector<Edge> edges(random() % (4 * vertices));
        for (auto& [from, to, capacity] : edges) {
            from = random() % vertices;
            to = random() % vertices;
            const bool isUnlimited = from != FlowNetwork::kSource && random() % 5 == 0;
            capacity = isUnlimited ? FlowNetwork::kUnlimited : static_cast<int64_t>(random() % 8);
            network.addEdge(from, to, capacity);
        }
        ASSERT_EQ(network.cut(), cutByBruteForce(vertices, edges)) << "in trial " << trial;
    }
}

TEST(MinimumCut, FindsTheNarrowestPlaceOfAVeryLongChain) {
    constexpr int kLength = 200'000;
    constexpr int kNarrowest = 123'456;
    FlowNetwork network;
    size_t last = FlowNetwork::kSource;
    for (int i = 0; i < kLength; ++i) {
        const size_t next = network.addVertex();
        network.addEdge(last, next, i == kNarrowest ? 1 : 2);
        last = next;
    }
    network.addEdge(last, FlowNetwork::kSink, 2);
    EXPECT_EQ(std::ranges::count(network.cut(), true), kNarrowest + 1);
}

} // namespace
} // namespace fxsleuth::builtin
