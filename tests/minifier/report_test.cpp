#include "core/archive/zip_reader.h"
#include "minifier/export.h"
#include "minifier/repro/bundle.h"
#include "minifier/repro/markdown.h"
#include "minifier/repro/shown_text.h"
#include "tests/minifier/programs.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

std::string textOf(const fs::path& file) {
    return std::string(mapFile(file).text());
}

/// Wherever the user's names can be, they have "secret" in them.
HuntResult privateResult() {
    test::ProgramBuilder builder;
    Program program = builder.returning({builder.add("x", "p_w")});
    program.graph.nodes[0].metadata = std::make_shared<const Metadata>(Metadata{
        {"stack_trace", "File \"/home/secret/net.py\", line 7, in forward\n    return x + secret\n"}});
    const Failure failure{.stage = "convert",
                          .message = "cannot convert secret.pt2",
                          .log = "File \"/home/secret/env/lib/python3.12/site-packages/lib/x.py\", line 1"};
    return {.settings = {.converter = {.name = "/home/secret/backend.py",
                                       .options = {"table=/home/secret/t.json"}}},
            .judge = "/home/secret/backend.py",
            .modelName = "secret.pt2",
            .culprits = {{.model = Model::store(program, {.libraries = {"/home/secret/libops.so"}}),
                          .failure = failure,
                          .places = {{"secret_1"}, {"secret_2"}, {"secret_3"}},
                          .placesTried = 2,
                          .modelRecovers = true,
                          .findings = {.facts = {{.matters = true, .change = "with `p_w` as an input"}}}}},
            .warnings = {"the values after secret_op were seeded"}};
}

TEST(Report, TellsWhereTheFaultIsInTheModel) {
    const ScratchFolder scratch;
    EXPECT_THAT(exportResult(privateResult(), scratch.path()), IsEmpty());
    EXPECT_THAT(textOf(scratch.path() / "culprit-1/report.md"),
                AllOf(HasSubstr("net.py:7: return x + secret"), HasSubstr("in 3 places. 2 of them"),
                      HasSubstr("secret_3"), HasSubstr("rest of the model is right"),
                      HasSubstr("were seeded"), HasSubstr("with `self.parameter` as an input"),
                      HasSubstr("File \"lib/x.py\""), HasSubstr("```mermaid"),
                      HasSubstr(textOf(scratch.path() / "culprit-1/repro.py"))));
}

TEST(Report, AnAnonymousOneNamesNothingOfTheUsers) {
    HuntResult result = privateResult();
    result.settings.anonymizes = true;
    result.culprits[0].anonymity = Anonymity();
    for (const char* converter : {"/home/secret/backend.py", "builtin"}) {
        const ScratchFolder scratch;
        result.settings.converter.name = converter;
        result.settings.converter.python = "/home/secret/bin/python";
        exportResult(result, scratch.path());
        for (const char* file : {"report.md", "repro.py", "repro.svg"})
            EXPECT_THAT(textOf(scratch.path() / "culprit-1" / file), Not(HasSubstr("secret")));
        EXPECT_THAT(textOf(scratch.path() / "culprit-1/report.md"), HasSubstr("libops.so"));
    }
}

TEST(Report, APathThatCannotBeHiddenGetsAWarning) {
    const ScratchFolder scratch;
    HuntResult result = privateResult();
    result.settings.anonymizes = true;
    result.culprits[0].anonymity = Anonymity();
    result.settings.converter.options.emplace_back("tables=['/home/secret/t.json']");
    EXPECT_THAT(exportResult(result, scratch.path()), testing::ElementsAre(HasSubstr("--option tables=")));
}

TEST(Report, ACulpritThatMissedAnonymizingGetsAWarningAndNoZip) {
    const ScratchFolder scratch;
    HuntResult result = privateResult();
    result.settings.anonymizes = true;
    EXPECT_THAT(exportResult(result, scratch.path()), testing::ElementsAre(HasSubstr("not anonymized")));
    EXPECT_FALSE(fs::exists(scratch.path() / "culprit-1/repro.zip"));
    EXPECT_THAT(textOf(scratch.path() / "culprit-1/report.md"),
                AllOf(HasSubstr("real weights"), Not(HasSubstr("secret"))));
}

TEST(Report, FitsATrackerWhateverWasLogged) {
    const ScratchFolder scratch;
    HuntResult result = privateResult();
    Failure& failure = result.culprits[0].failure;
    for (int line = 0; line < 500; ++line)
        failure.log += std::string(2000, 'x') + '\n';
    failure.message = failure.log + "message";
    failure.log += "the last words";
    exportResult(result, scratch.path());
    const std::string report = textOf(scratch.path() / "culprit-1/report.md");
    EXPECT_LT(report.size(), 65536);
    EXPECT_THAT(report, HasSubstr("the last words"));
}

TEST(Report, TextStaysText) {
    EXPECT_EQ(markdown::sentence("see [a](b) <img> *p_w* _x\n# @me"),
              "See [a\\](b) \\<img\\> \\*p_w\\* \\_x\\\\n\\# @&#8203;me.");
    EXPECT_EQ(asUtf8("größe \xff\xed\xa0\x80"), "größe \uFFFD\uFFFD\uFFFD\uFFFD");
    EXPECT_EQ(markdown::sentence("`a*` or *"), "`a*` or \\*.");
    EXPECT_EQ(
        withShortPaths("/a/b.py, \"/e/lib/python3.9/site-packages/c/d.py\" /e/lib/python3.9/os.py", false),
        "/a/b.py, \"c/d.py\" python3.9/os.py");
}

class BundleTest : public testing::Test {
protected:
    static constexpr size_t kLimit = 400'000;

    void writeNoise(const char* name, size_t size) {
        std::string bytes(size, '\0');
        std::ranges::generate(bytes, [&] { return static_cast<char>(m_random()); });
        writeFile(folder() / name, bytes);
    }

    /// Returns the names in the zip, once their contents have been checked.
    std::vector<std::string> write(const Bundle& bundle) const {
        writeFile(folder() / "report.md", bundle.remark());
        bundle.write();
        const ZipReader zip(mapFile(folder() / "repro.zip"));
        for (const std::string& name : zip.names())
            EXPECT_TRUE(zip.read(name).text() == textOf(folder() / name)) << name;
        return zip.names();
    }

    const fs::path& folder() const { return m_scratch.path(); }

private:
    ScratchFolder m_scratch;
    std::mt19937 m_random{1};
};

TEST_F(BundleTest, CompressesToFit) {
    writeFile(folder() / "repro.pt2", std::string(8 * kLimit, '\0'));
    const Bundle bundle(folder(), true, kLimit);
    EXPECT_THAT(write(bundle), UnorderedElementsAre("report.md", "repro.pt2"));
    EXPECT_EQ(bundle.remark(), "");
    EXPECT_LT(fs::file_size(folder() / "repro.zip"), kLimit);
}

TEST_F(BundleTest, LeavesOutOnlyWhatTheScriptCanSpare) {
    for (const char* name : {"repro-data.pt", "repro.pt2", "repro-passing.pt2"})
        writeNoise(name, kLimit / 2);
    const Bundle reduced(folder(), false, kLimit);
    EXPECT_THAT(write(reduced), UnorderedElementsAre("report.md", "repro-data.pt"));
    EXPECT_THAT(reduced.remark(), HasSubstr("leaves out repro.pt2 and repro-passing.pt2"));
    EXPECT_LT(fs::file_size(folder() / "repro.zip"), kLimit);

    writeNoise("repro.pt2", 2 * kLimit);
    const Bundle whole(folder(), true, kLimit);
    EXPECT_EQ(write(whole).size(), 4);
    EXPECT_THAT(whole.remark(), HasSubstr("share it by a link"));
}

} // namespace
} // namespace fxsleuth::minifier
