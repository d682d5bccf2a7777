#include "minifier/export.h"

#include "minifier/repro/culprit_folder.h"
#include "minifier/repro/report.h"
#include "minifier/repro/repro.h"
#include "minifier/result_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kResultFile = "result.json";
constexpr std::string_view kFolderPrefix = "culprit-";
// The script comes last, so that a folder is known as ours for as long as any of these is left in it.
constexpr std::array kCulpritFiles{kZipFile,     kPictureFile, kPassingFile, kDataFile,
                                   kProgramFile, kReportFile,  kScriptFile};

bool isPresent(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

/// The folders that an earlier result.json lists. Throws Error if the file is somebody else's.
std::vector<std::string> listedFolders(const fs::path& file) {
    std::vector<std::string> names;
    if (!isPresent(file))
        return names;
    const Json result =
        fs::is_regular_file(file) ? Json::parse(mapFile(file).text(), nullptr, false) : Json();
    if (!result.is_object() || !result.contains("trials") || !result.contains("culprits"))
        throw Error("{} is not a result of fxsleuth; move it or choose another folder", file.string());
    for (const Json& culprit : result["culprits"]) {
        if (culprit.contains("dir") && culprit["dir"].is_string())
            names.push_back(culprit["dir"]);
    }
    return names;
}

bool holdsOurScript(const fs::path& folder) {
    const fs::path script = folder / kScriptFile;
    return fs::is_regular_file(script) && mapFile(script).text().starts_with(kScriptOpening);
}

/// The reverse of folderName.
std::optional<size_t> indexOfFolder(std::string_view name) {
    size_t number = 0;
    std::from_chars(name.begin() + std::min(kFolderPrefix.size(), name.size()), name.end(), number);
    return number > 0 && name == folderName(number - 1) ? std::optional(number - 1) : std::nullopt;
}

/// The culprit folders of earlier results. Throws Error if somebody else's files are where `count` new ones
/// go.
std::vector<fs::path> earlierFolders(const fs::path& folder, size_t count) {
    std::vector<fs::path> ours;
    if (!fs::is_directory(folder))
        return ours;
    const std::vector<std::string> listed = listedFolders(folder / kResultFile);
    for (const fs::path& path : fs::directory_iterator(folder)) {
        const std::string name = path.filename().string();
        const std::optional<size_t> index = indexOfFolder(name);
        if (!index)
            continue;
        const bool isFolder = fs::is_directory(fs::symlink_status(path));
        const auto isTaken = [&](std::string_view file) { return isPresent(path / file); };
        if (isFolder && (std::ranges::find(listed, name) != listed.end() || holdsOurScript(path)))
            ours.push_back(path);
        else if (*index < count && (!isFolder || std::ranges::any_of(kCulpritFiles, isTaken)))
            throw Error("{} is not a result of fxsleuth; move it or choose another folder", path.string());
    }
    return ours;
}

/// Where files are written before they take their places. It is beside them, so that moving cannot fail
/// halfway.
class StagingFolder {
public:
    explicit StagingFolder(const fs::path& parent) {
        std::string name = (parent / ".partial-XXXXXX").string();
        if (::mkdtemp(name.data()) == nullptr)
            throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
        m_path = name;
    }
    StagingFolder(const StagingFolder&) = delete;
    StagingFolder& operator=(const StagingFolder&) = delete;
    ~StagingFolder() {
        std::error_code ignored;
        fs::remove_all(m_path, ignored);
    }

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
};

void removeCulprit(const fs::path& folder) {
    for (const std::string_view file : kCulpritFiles)
        fs::remove(folder / file);
    if (fs::is_empty(folder))
        fs::remove(folder);
}

void moveCulprit(const fs::path& from, const fs::path& to) {
    if (!isPresent(to)) {
        fs::rename(from, to);
        return;
    }
    // The user keeps files of their own there.
    for (const std::string_view file : std::views::reverse(kCulpritFiles)) {
        if (isPresent(from / file))
            fs::rename(from / file, to / file);
    }
}

[[noreturn]] void failToWrite(const fs::path& folder, const fs::filesystem_error& error) {
    throw Error("cannot write to the folder {}: {}; choose another", folder.string(), error.code().message());
}

} // namespace

void requireExportable(const fs::path& folder, bool mayFindSeveral) try {
    requireWritableFolder(folder);
    earlierFolders(folder, mayFindSeveral ? SIZE_MAX : 1);
} catch (const fs::filesystem_error& error) {
    failToWrite(folder, error);
}

std::vector<std::string> exportResult(const HuntResult& result, const fs::path& folder) try {
    createFolder(folder);
    const std::vector<fs::path> earlier = earlierFolders(folder, result.culprits.size());
    const StagingFolder staging(folder);
    std::vector<std::string> warnings;
    for (size_t index = 0; index < result.culprits.size(); ++index) {
        const std::string name = folderName(index);
        for (const std::string& warning :
             writeCulpritFolder(result, result.culprits[index], staging.path() / name))
            warnings.push_back(fmt::format("{}: {}", name, warning));
    }
    writeFile(staging.path() / kResultFile, resultJson(result));

    // At no moment does a result.json sit beside the folders of another result.
    fs::remove(folder / kResultFile);
    std::ranges::for_each(earlier, removeCulprit);
    for (size_t index = 0; index < result.culprits.size(); ++index)
        moveCulprit(staging.path() / folderName(index), folder / folderName(index));
    fs::rename(staging.path() / kResultFile, folder / kResultFile);
    return warnings;
} catch (const fs::filesystem_error& error) {
    failToWrite(folder, error);
}

std::string reportText(const HuntResult& result, const Culprit& culprit) {
    return reportMarkdown(result, culprit, chosenScript(result, culprit), {});
}

} // namespace fxsleuth::minifier
