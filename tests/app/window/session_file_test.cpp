#include "app/window/desktop/named_code.h"
#include "core/archive/zip_reader.h"
#include "core/archive/zip_writer.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "minifier/stored.h"

#include <gmock/gmock.h>

#include <random>

namespace fxsleuth::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class SessionFile : public testing::Test {
protected:
    SessionFile() {
        writeFile(folder.path() / "data", "contents");
        session.model = {"/models/net.pt2", "net.pt2", "0123"};
        session.parts["first"] = {.state = {{"count", 1}}, .files = {{"a.pt2", folder.path() / "data"}}};
        session.parts["second"] = {.state = {{"count", 2}}};
    }

    SavedSession roundTrip() const {
        writeSession(session, file, {});
        return readSession(file, {});
    }

    void replaceEntry(const std::string& entry,
                      const std::function<std::string(std::string_view)>& edit) const {
        writeSession(session, file, {});
        const ZipReader original(mapFile(file));
        AtomicFile output(file);
        ZipWriter zip([&](Bytes bytes) { output.write(bytes); });
        for (const std::string& name : original.names()) {
            const Buffer contents = original.read(name);
            zip.add(name, name == entry ? edit(contents.text()) : std::string(contents.text()));
        }
        zip.finish();
        output.commit();
    }

    ScratchFolder folder;
    fs::path file = folder.path() / "work.fxsleuth";
    SavedSession session;
};

TEST_F(SessionFile, KeepsAnyBytesAndAnyNumber) {
    std::mt19937 random(1);
    Json& state = session.parts["second"].state;
    const std::string alphabet("\0bn\"\xc3\xa9\xff\xed\xa0\x80\xef\xbb\xbf", 13);
    for (int count = 0; count < 2000; ++count) {
        std::string text(random() % 6, ' ');
        std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
        state[text] = {text, -INFINITY, 0.1, count};
    }
    session.parts["first"].state = NAN;
    session.model.path = "/caf\xe9/net.pt2";

    const SavedSession read = roundTrip();
    EXPECT_TRUE(read.parts.at("second").state == state);
    EXPECT_TRUE(std::isnan(read.parts.at("first").state.get<double>()));
    EXPECT_EQ(read.model.path, session.model.path);
    fs::rename(file, folder.path() / "renamed");
    EXPECT_TRUE(isSessionFile(folder.path() / "renamed"));
    EXPECT_FALSE(isSessionFile(folder.path() / "data"));
}

TEST_F(SessionFile, FilesLandInTheScratchFolderWhateverTheirNames) {
    const std::string outside = folder.path() / "outside";
    for (const std::string& name :
         std::vector<std::string>{"../up", "..", ".", "a/b", "a_b", outside, std::string(400, 'x')})
        session.parts["first"].files[name] = folder.path() / "data";
    const SavedPart part = roundTrip().parts.at("first");
    std::set<fs::path> places;
    for (const auto& [name, path] : part.files) {
        EXPECT_EQ(fs::canonical(path).parent_path(), fs::canonical(part.folder->path())) << name;
        EXPECT_EQ(mapFile(path).text(), "contents");
        places.insert(path);
    }
    EXPECT_EQ(places.size(), session.parts["first"].files.size());
    EXPECT_EQ(part.files.at("a.pt2").filename(), "a.pt2");
    EXPECT_FALSE(fs::exists(outside));
}

TEST_F(SessionFile, ADamagedPartLosesOnlyItself) {
    for (const std::string& state : std::vector<std::string>{
             "{", R"({"settings": 3})", std::string(100'000, '[') + std::string(100'000, ']')}) {
        replaceEntry("parts/first/state.json", [&](std::string_view) { return state; });
        const SavedSession read = readSession(file, {});
        EXPECT_THAT(read.parts, ElementsAre(testing::Key("second")));
        EXPECT_THAT(read.losses, ElementsAre(HasSubstr("\"first\" cannot be read")));
    }
}

TEST_F(SessionFile, ANewerOrDamagedFileIsAnError) {
    replaceEntry("session.json", [](std::string_view text) {
        Json manifest = Json::parse(text);
        manifest["version"] = 2;
        manifest.erase("model");
        return manifest.dump();
    });
    EXPECT_THAT([&] { readSession(file, {}); }, ThrowsMessage<Error>(HasSubstr("update fxsleuth")));

    writeSession(session, file, {});
    const std::string whole(mapFile(file).text());
    for (size_t size = 0; size < whole.size(); size += 97) {
        writeFile(file, whole.substr(0, size));
        EXPECT_THAT([&] { readSession(file, {}); }, ThrowsMessage<Error>(HasSubstr("is damaged")));
    }
}

TEST_F(SessionFile, ASaveThatFailsOrIsCancelledLeavesTheEarlierFile) {
    writeFile(file, "earlier");
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(writeSession(session, file, stop.get_token()), Cancelled);
    session.parts["second"].files["gone"] = folder.path() / "gone";
    EXPECT_THROW(writeSession(session, file, {}), Error);
    EXPECT_EQ(mapFile(file).text(), "earlier");
}

TEST_F(SessionFile, ListsAndLeavesOutCodeWhereverItIsNamed) {
    EXPECT_THAT(codeNamedBy(roundTrip()), IsEmpty());
    session.options.operators = {.libraries = {"/ops.so"}, .modules = {"my.ops"}, .python = "python9"};
    session.settings.converter = {.name = "onnx", .python = "/env/python", .options = {"recipe=r.json"}};
    const minifier::HuntSettings hunt{
        .converter = {.name = "mine.py"},
        .predicate = {.kind = minifier::PredicateSettings::Kind::Script, .script = "./test {}"}};
    session.parts["second"].state["hunts"][1]["settings"] = minifier::encodeSettings(hunt);

    SavedSession read = roundTrip();
    EXPECT_THAT(codeNamedBy(read),
                testing::UnorderedElementsAre(
                    "Python: /env/python", "Converter option: recipe=r.json", "Shell command: ./test {}",
                    "Pipeline file: " + fs::absolute("mine.py").string(), "Python: python9",
                    "Module to import: my.ops", "Library to load: /ops.so"));
    leaveOutCode(read);
    EXPECT_THAT(codeNamedBy(read), IsEmpty());
    EXPECT_EQ(read.settings.converter.name, "onnx");
    EXPECT_TRUE(read.parts["second"].lacksCode);
    EXPECT_FALSE(read.parts["first"].lacksCode);
    EXPECT_EQ(read.parts["second"].state["hunts"][1]["settings"], minifier::encodeSettings({}));
}

} // namespace
} // namespace fxsleuth::app
