#include "minifier/export.h"

#include "core/support/full_disk.h"
#include "minifier/repro/culprit_folder.h"
#include "minifier/repro/report.h"
#include "minifier/repro/repro.h"
#include "minifier/result_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kResultFile = "result.json";
constexpr std::string_view kFolderPrefix = "culprit-";
// A whole result waits under the first name while the earlier one goes, and under the second while it moves
// in. Each step can be repeated, so the next run finishes what a killed one began.
constexpr std::string_view kWrittenFolder = ".fxsleuth-written";
constexpr std::string_view kPlacingFolder = ".fxsleuth-placing";
constexpr std::string_view kEarlierPrefix = "earlier-";
// The script comes last, so that a folder is known as ours for as long as any of these is left in it.
constexpr std::array kCulpritFiles{kZipFile,     kPictureFile, kPassingFile, kDataFile,
                                   kProgramFile, kReportFile,  kScriptFile};

bool isPresent(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

bool isRealFolder(const fs::path& path) {
    return fs::is_directory(fs::symlink_status(path));
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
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
/// go. `listing` is the earlier result.json.
std::vector<fs::path> earlierFolders(const fs::path& folder, size_t count, const fs::path& listing) {
    std::vector<fs::path> ours;
    if (!fs::is_directory(folder))
        return ours;
    const std::vector<std::string> listed = listedFolders(listing);
    for (const fs::path& path : fs::directory_iterator(folder)) {
        const std::string name = path.filename().string();
        const std::optional<size_t> index = indexOfFolder(name);
        if (!index)
            continue;
        const bool isFolder = isRealFolder(path);
        const auto isTaken = [&](std::string_view file) { return isPresent(path / file); };
        if (isFolder && (std::ranges::find(listed, name) != listed.end() || holdsOurScript(path)))
            ours.push_back(path);
        else if (*index < count && (!isFolder || std::ranges::any_of(kCulpritFiles, isTaken)))
            throw Error("{} is not a result of fxsleuth; move it or choose another folder", path.string());
    }
    return ours;
}

/// In one step, unless the user keeps files of their own there.
void removeCulprit(const fs::path& folder, const fs::path& aside) {
    const auto isOurs = [](const fs::path& file) {
        return std::ranges::count(kCulpritFiles, file.filename().native()) > 0 && !isRealFolder(file);
    };
    if (std::ranges::all_of(entriesOf(folder), isOurs)) {
        fs::rename(folder, aside);
        return;
    }
    for (const std::string_view file : kCulpritFiles)
        fs::remove(folder / file);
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

/// Moves the earlier result out of the way of the one in `written`.
void clearWayFor(const fs::path& written, const fs::path& folder) {
    size_t count = 0;
    while (isPresent(written / folderName(count)))
        ++count;
    const fs::path listing = folder / kResultFile;
    const fs::path movedListing = written / fmt::format("{}{}", kEarlierPrefix, kResultFile);
    const bool isListingInPlace = isPresent(listing);
    const std::vector<fs::path> earlier =
        earlierFolders(folder, count, isListingInPlace ? listing : movedListing);
    // At no moment does a result.json sit beside the folders of another result.
    if (isListingInPlace)
        fs::rename(listing, movedListing);
    for (const fs::path& culprit : earlier)
        removeCulprit(culprit, written / fmt::format("{}{}", kEarlierPrefix, culprit.filename().string()));
}

void place(const fs::path& placing, const fs::path& folder) {
    for (const fs::path& path : entriesOf(placing)) {
        if (indexOfFolder(path.filename().string()))
            moveCulprit(path, folder / path.filename());
    }
    if (isPresent(placing / kResultFile))
        fs::rename(placing / kResultFile, folder / kResultFile);
    fs::remove_all(placing);
}

std::vector<std::string> writeResult(const HuntResult& result, const fs::path& folder) {
    std::vector<std::string> warnings;
    for (size_t index = 0; index < result.culprits.size(); ++index) {
        const std::string name = folderName(index);
        for (const std::string& warning : writeCulpritFolder(result, result.culprits[index], folder / name))
            warnings.push_back(fmt::format("{}: {}", name, warning));
    }
    writeFile(folder / kResultFile, resultJson(result));
    return warnings;
}

} // namespace

void finishExport(const ClaimedFolder& folder) try {
    const fs::path written = folder.path() / kWrittenFolder;
    const fs::path placing = folder.path() / kPlacingFolder;
    if (isRealFolder(written)) {
        clearWayFor(written, folder.path());
        fs::rename(written, placing);
    }
    if (isRealFolder(placing))
        place(placing, folder.path());
} catch (const fs::filesystem_error& error) {
    failToWriteTo(folder.path(), error.code());
}

void requireExportable(const fs::path& folder, bool mayFindSeveral) try {
    requireWritableFolder(folder);
    earlierFolders(folder, mayFindSeveral ? SIZE_MAX : 1, folder / kResultFile);
} catch (const fs::filesystem_error& error) {
    failToWriteTo(folder, error.code());
}

std::vector<std::string> exportResult(const HuntResult& result, const ClaimedFolder& folder) try {
    finishExport(folder);
    earlierFolders(folder.path(), result.culprits.size(), folder.path() / kResultFile);
    const StagingFolder staging(folder);
    std::vector<std::string> warnings = unlessDiskFills([&] { return writeResult(result, staging.path()); });
    fs::rename(staging.path(), folder.path() / kWrittenFolder);
    finishExport(folder);
    return warnings;
} catch (const fs::filesystem_error& error) {
    failToWriteTo(folder.path(), error.code());
}

std::vector<std::string> exportResult(const HuntResult& result, const fs::path& folder) {
    return exportResult(result, ClaimedFolder(folder));
}

std::string reportText(const HuntResult& result, const Culprit& culprit) {
    return reportMarkdown(result, culprit, chosenScript(result, culprit), {});
}

} // namespace fxsleuth::minifier
