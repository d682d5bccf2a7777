#include "app/window/desktop/session_file.h"

#include "app/window/desktop/named_code.h"
#include "core/archive/zip_format.h"
#include "core/archive/zip_reader.h"
#include "core/archive/zip_writer.h"
#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/stored.h"

#include <QString>

namespace fxsleuth::app {
namespace {

constexpr const char* kFormat = "fxsleuth session";
constexpr int kVersion = 1;
constexpr std::string_view kManifest = "session.json";

constexpr size_t kMaxJsonSize = 256 << 20;
constexpr int kMaxJsonDepth = 100;
/// We store files as they are; this leaves room for someone who zips a session again.
constexpr size_t kMaxExpansion = 20;
constexpr size_t kMaxFileNameLength = 100;

std::string stateEntry(std::string_view part) {
    return fmt::format("parts/{}/state.json", part);
}

std::string fileEntry(std::string_view part, std::string_view name) {
    return fmt::format("parts/{}/files/{}", part, name);
}

// JSON has no room for bytes that are not UTF-8, as in a log or a path, nor for NaN. They become strings
// with these marks.
constexpr std::string_view kBytesMark("\0b", 2);
constexpr std::string_view kNumberMark("\0n", 2);

std::string packText(const std::string& text) {
    if (QByteArrayView(text).isValidUtf8() && !text.starts_with('\0'))
        return text;
    return std::string(kBytesMark) + QString::fromLatin1(text).toStdString();
}

std::string unpackText(const std::string& text) {
    return text.starts_with(kBytesMark)
               ? QString::fromStdString(text.substr(kBytesMark.size())).toLatin1().toStdString()
               : text;
}

Json packScalar(const Json& json) {
    if (json.is_number_float() && !std::isfinite(json.get<double>()))
        return fmt::format("{}{}", kNumberMark, json.get<double>());
    return json.is_string() ? Json(packText(json)) : json;
}

Json unpackScalar(const Json& json) {
    if (!json.is_string())
        return json;
    const auto& text = json.get_ref<const std::string&>();
    return text.starts_with(kNumberMark) ? Json(std::stod(text.substr(kNumberMark.size())))
                                         : Json(unpackText(text));
}

/// It also stops a deep value from getting any further, since copying one recurses.
Json recode(const Json& json, decltype(packText) recodeKey, decltype(packScalar) recodeScalar,
            int depth = 0) {
    if (depth > kMaxJsonDepth)
        throw Error("it is nested too deeply");
    if (!json.is_structured())
        return recodeScalar(json);
    Json result(json.type());
    for (auto member = json.begin(); member != json.end(); ++member) {
        Json& slot = json.is_object() ? result[recodeKey(member.key())] : result.emplace_back();
        slot = recode(*member, recodeKey, recodeScalar, depth + 1);
    }
    return result;
}

std::string textOf(const Json& json, int indent) {
    return recode(json, packText, packScalar).dump(indent);
}

Json readJson(const ZipReader& zip, std::string_view entry) {
    return recode(Json::parse(zip.read(entry, kMaxJsonSize).text()), unpackText, unpackScalar);
}

std::string_view causeOf(const std::exception& error) {
    const std::string_view text = firstLine(error.what());
    return text.starts_with("[json.") ? text.substr(text.find(' ') + 1) : text;
}

Json encodeFile(const FileReference& file) {
    if (file.path.empty())
        return nullptr;
    return {{"path", file.path.string()}, {"relative", file.relativePath.string()}, {"digest", file.digest}};
}

FileReference decodeFile(const Json& json) {
    if (json.is_null())
        return {};
    return {json.at("path").get<std::string>(), json.at("relative").get<std::string>(), json.at("digest")};
}

/// One harmless component, whatever the archive calls the file. Suffixes survive, as readers go by them.
fs::path placeInside(const fs::path& folder, std::string_view name, size_t number) {
    std::string safe(name.substr(name.size() - std::min(name.size(), kMaxFileNameLength)));
    std::ranges::replace_if(
        safe, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
    // "", "." and ".." exist, like a name that is taken.
    while (fs::exists(folder / safe))
        safe.insert(0, fmt::format("{}-", number));
    return folder / safe;
}

SavedPart readPart(const ZipReader& zip, const std::string& name, const Json& fileNames, size_t& room,
                   const std::stop_token& stop) {
    SavedPart part{.state = readJson(zip, stateEntry(name)), .folder = std::make_shared<ScratchFolder>()};
    anchorCodeIn(part);
    for (const std::string& fileName : fileNames.get<std::set<std::string>>()) {
        throwIfCancelled(stop);
        const Buffer contents = zip.read(fileEntry(name, fileName), room);
        room -= contents.size();
        const fs::path place = placeInside(part.folder->path(), fileName, part.files.size());
        AtomicFile file(place, AtomicFile::Durability::Scratch);
        file.write(contents.bytes());
        file.commit();
        part.files[fileName] = place;
    }
    return part;
}

SavedSession decodeManifest(const Json& manifest) {
    const Json& open = manifest.at("open");
    SavedSession session{.model = decodeFile(manifest.at("model")),
                         .inputs = decodeFile(manifest.at("inputs")),
                         .artifact = decodeFile(manifest.at("artifact")),
                         .options = {.method = open.at("method"),
                                     .operators = {.modules = open.at("modules"),
                                                   .python = open.at("python").get<std::string>()},
                                     .takesAllMethods = open.at("all_methods")},
                         .settings = minifier::decodeSettings(manifest.at("settings")),
                         .selection = manifest.at("selection")};
    for (const Json& library : open.at("libraries"))
        session.options.operators.libraries.emplace_back(library.get<std::string>());
    if (session.model.path.empty())
        throw Error("it names no model");
    anchorCode(session);
    return session;
}

} // namespace

bool isSessionFile(const fs::path& file) {
    if (file.extension() == kSessionSuffix)
        return true;
    try {
        const Buffer contents = mapFile(file);
        return ZipReader::hasSignature(contents) &&
               contents.slice(zip::kLocalHeaderSize, kManifest.size()).text() == kManifest;
    } catch (const Error&) {
        return false;
    }
}

void writeSession(const SavedSession& session, const fs::path& file, const std::stop_token& stop) {
    SavedSession portable = session;
    anchorCode(portable);
    const OperatorSources& operators = portable.options.operators;
    Json fileNames = Json::object();
    for (const auto& [name, part] : session.parts) {
        fileNames[name] = Json::array();
        for (const auto& [fileName, path] : part.files)
            fileNames[name].push_back(fileName);
    }
    const Json manifest{
        {"format", kFormat},
        {"version", kVersion},
        {"written_by", installation::version()},
        {"model", encodeFile(session.model)},
        {"inputs", encodeFile(session.inputs)},
        {"artifact", encodeFile(session.artifact)},
        {"open",
         {{"method", session.options.method},
          {"all_methods", session.options.takesAllMethods},
          {"libraries", std::vector<std::string>(operators.libraries.begin(), operators.libraries.end())},
          {"modules", operators.modules},
          {"python", operators.python.string()}}},
        {"settings", minifier::encodeSettings(portable.settings)},
        {"selection", session.selection},
        {"parts", fileNames}};

    AtomicFile output(file);
    ZipWriter zip([&](Bytes bytes) {
        throwIfCancelled(stop);
        output.write(bytes);
    });
    zip.add(kManifest, textOf(manifest, 2));
    for (const auto& [name, part] : portable.parts) {
        const std::string state = textOf(part.state, -1);
        if (state.size() > kMaxJsonSize)
            throw Error("the part \"{}\" is too large for a session; export its findings instead", name);
        zip.add(stateEntry(name), Deflated::of(bytesOf(state), SIZE_MAX).value());
        for (const auto& [fileName, path] : part.files)
            zip.add(fileEntry(name, fileName), std::vector{mapFile(path)});
    }
    zip.finish();
    output.commit();
}

SavedSession readSession(const fs::path& file, const std::stop_token& stop) {
    const Buffer contents = mapFile(file);
    std::optional<ZipReader> zip;
    Json manifest;
    std::optional<SavedSession> session;
    try {
        manifest = readJson(zip.emplace(contents), kManifest);
        const Json& version = manifest.at("version");
        if (manifest.at("format") != kFormat || !version.is_number_unsigned() || version == 0)
            throw Error("it does not start as one");
        if (version == kVersion)
            session = decodeManifest(manifest);
        if (session && !manifest.at("parts").is_object())
            throw Error("it has no list of parts");
    } catch (const std::exception& error) {
        throw Error("{} is damaged, or is not a session: {}; open another copy, or the model itself",
                    printable(file.string()), printable(causeOf(error)));
    }
    if (!session) {
        throw Error("{} is a session of version {}, and this fxsleuth reads version {}; update fxsleuth",
                    printable(file.string()), manifest["version"].dump(), kVersion);
    }
    size_t room = kMaxJsonSize + contents.size() * kMaxExpansion;
    for (const auto& [name, fileNames] : manifest["parts"].items()) {
        try {
            session->parts[name] = readPart(*zip, name, fileNames, room, stop);
        } catch (const std::exception& error) {
            throwIfCancelled(stop);
            session->losses.push_back(describeLostPart(name, error));
        }
    }
    return std::move(*session);
}

std::string describeLostPart(std::string_view name, const std::exception& cause) {
    return fmt::format("Its part \"{}\" cannot be read: {}.", name, causeOf(cause));
}

} // namespace fxsleuth::app
