#include "minifier/export.h"
#include "tests/minifier/programs.h"

#include <gmock/gmock.h>

#include <set>

namespace fxsleuth::minifier {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

const Failure kRejected{.stage = "lower", .message = "rejected"};
const Failure kCrashed{.kind = Failure::Kind::Run, .stage = "run", .message = "index out of range"};

Model chain() {
    test::ProgramBuilder builder;
    return Model::store(builder.returning({builder.call("neg.default", builder.call("neg.default", "x"))}));
}

std::set<std::string> filesIn(const fs::path& folder) {
    std::set<std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        files.insert(entry.path().lexically_relative(folder).string());
    return files;
}

HuntResult resultWith(size_t culprits, const Failure& failure = kRejected) {
    return {.judge = "faulty",
            .culprits = std::vector(culprits, Culprit{.model = chain(), .failure = failure})};
}

TEST(Export, ReplacesAnEarlierResultAndNothingElse) {
    const ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    writeFile(folder / "hunt.jsonl", "verdicts");
    requireExportable(folder);
    HuntResult earlier = resultWith(12);
    earlier.culprits[0].findings.passingVariant = {.change = "fewer nodes", .model = chain()};
    exportResult(earlier, folder);
    EXPECT_EQ(Model::open(folder / "culprit-1/repro-passing.pt2").graph().nodes.size(), 2);
    EXPECT_TRUE(fs::exists(folder / "culprit-12/repro.zip"));
    writeFile(folder / "culprit-1/notes.txt", "mine");
    writeFile(folder / "culprit-2/notes.txt", "mine");
    createFolder(folder / "culprit-99");
    writeFile(folder / "culprit-99/report.md", "mine");

    exportResult(resultWith(1, kCrashed), folder);
    EXPECT_THAT(filesIn(folder),
                UnorderedElementsAre("result.json", "hunt.jsonl", "culprit-1", "culprit-1/notes.txt",
                                     "culprit-1/repro.pt2", "culprit-1/repro.py", "culprit-1/report.md",
                                     "culprit-1/repro.svg", "culprit-1/repro.zip", "culprit-2",
                                     "culprit-2/notes.txt", "culprit-99", "culprit-99/report.md"));
    EXPECT_THAT(std::string(mapFile(folder / "culprit-1/report.md").text()), HasSubstr(kCrashed.message));
}

TEST(Export, RefusesToOverwriteOtherFiles) {
    for (const char* name : {"result.json", "culprit-1/report.md"}) {
        const ScratchFolder scratch;
        createFolder(scratch.path() / "culprit-1");
        writeFile(scratch.path() / name, "mine");
        EXPECT_THROW(requireExportable(scratch.path()), Error);
        EXPECT_THROW(exportResult(resultWith(1), scratch.path()), Error);
        EXPECT_THAT(filesIn(scratch.path()), UnorderedElementsAre("culprit-1", name));
        EXPECT_EQ(mapFile(scratch.path() / name).text(), "mine");
    }
}

TEST(Export, RefusesAnyFolderInTheWayOfSeveralCulprits) {
    const ScratchFolder scratch;
    createFolder(scratch.path() / "culprit-2");
    writeFile(scratch.path() / "culprit-2/repro.zip", "mine");
    requireExportable(scratch.path());
    EXPECT_THROW(requireExportable(scratch.path(), true), Error);
}

TEST(Export, AMessageCannotLeaveItsCodeBlock) {
    const ScratchFolder scratch;
    exportResult(resultWith(1, {.stage = "a`b", .message = "```\n# title \xff"}), scratch.path());
    const std::string report(mapFile(scratch.path() / "culprit-1/report.md").text());
    EXPECT_THAT(report, HasSubstr("In stage `` a`b ``:\n\n````text\n```\n# title"));
}

} // namespace
} // namespace fxsleuth::minifier
