#include "core/support/error.h"
#include "core/support/files.h"
#include "tests/fuzz/targets.h"

#include <gtest/gtest.h>

#include <random>

namespace fxsleuth::fuzz {
namespace {

void runAllowingRefusal(const Target& target, const Buffer& input) {
    try {
        target.run(input);
    } catch (const Error& error) {
        EXPECT_STRNE(error.what(), "");
    }
}

TEST(Fuzz, SeedsAreValid) {
    for (const Target& target : allTargets()) {
        const std::vector<std::string> seeds = target.seeds();
        EXPECT_FALSE(seeds.empty()) << target.name;
        for (const std::string& seed : seeds)
            EXPECT_NO_THROW(target.run(Buffer::copyOf(bytesOf(seed)))) << target.name;
    }
}

TEST(Fuzz, DamagedSeedsAreReadOrRefused) {
    std::mt19937 random(1);
    for (const Target& target : allTargets()) {
        const std::vector<std::string> seeds = target.seeds();
        for (int round = 0; round < 500; ++round) {
            std::string input = seeds[random() % seeds.size()];
            input[random() % input.size()] = static_cast<char>(random());
            EXPECT_NO_THROW(runAllowingRefusal(target, Buffer::copyOf(bytesOf(input))))
                << target.name << round;
        }
    }
}

TEST(Fuzz, FindingsAreReadOrRefused) {
    for (const Target& target : allTargets()) {
        std::error_code noFindings;
        for (const auto& entry : fs::directory_iterator(fs::path(FINDINGS_FOLDER) / target.name, noFindings))
            EXPECT_NO_THROW(runAllowingRefusal(target, mapFile(entry.path()))) << entry.path();
    }
}

} // namespace
} // namespace fxsleuth::fuzz
