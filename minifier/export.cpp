#include "minifier/export.h"

#include "core/pt2/pt2.h"
#include "minifier/repro/repro.h"
#include "minifier/result_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kResultFile = "result.json";
constexpr std::string_view kFolderPrefix = "culprit-";
// The script comes last, so that a folder is known as ours for as long as any of these is left in it.
constexpr std::array kCulpritFiles{kProgramFile, kReportFile, kScriptFile};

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

/// The culprit folders of earlier results. Throws Error if somebody else's files are where `count` new ones
/// go.
std::vector<fs::path> earlierFolders(const fs::path& folder, size_t count) {
    std::vector<fs::path> ours;
    if (!fs::is_directory(folder))
        return ours;
    const std::vector<std::string> listed = listedFolders(folder / kResultFile);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename().string();
        const bool isNumbered =
            name.starts_with(kFolderPrefix) &&
            name.find_first_not_of("0123456789", kFolderPrefix.size()) == std::string::npos;
        if (isNumbered && fs::is_directory(entry.symlink_status()) &&
            (std::ranges::find(listed, name) != listed.end() || holdsOurScript(entry.path())))
            ours.push_back(entry.path());
    }
    for (size_t index = 0; index < count; ++index) {
        const fs::path target = folder / folderName(index);
        if (!isPresent(target) || std::ranges::find(ours, target) != ours.end())
            continue;
        if (!fs::is_directory(fs::symlink_status(target)) ||
            std::ranges::any_of(kCulpritFiles, [&](auto file) { return isPresent(target / file); }))
            throw Error("{} is not a result of fxsleuth; move it or choose another folder", target.string());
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

void writeCulprit(const HuntResult& result, const Culprit& culprit, const fs::path& folder) {
    fs::create_directory(folder);
    const std::vector<Model> methods = culprit.model.allMethods();
    std::vector<const Program*> programs(methods.size());
    std::ranges::transform(methods, programs.begin(), [](const Model& method) { return &method.program(); });
    writePt2(programs, folder / kProgramFile, {.release = result.release});
    writeFile(folder / kScriptFile, reproScript(result, culprit));
    writeFile(folder / kReportFile, reportMarkdown(result, culprit));
}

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
    for (const std::string_view file : std::views::reverse(kCulpritFiles))
        fs::rename(from / file, to / file);
}

[[noreturn]] void failToWrite(const fs::path& folder, const fs::filesystem_error& error) {
    throw Error("cannot write to the folder {}: {}; choose another", folder.string(), error.code().message());
}

} // namespace

void requireExportable(const fs::path& folder) try {
    requireWritableFolder(folder);
    earlierFolders(folder, 1);
} catch (const fs::filesystem_error& error) {
    failToWrite(folder, error);
}

void exportResult(const HuntResult& result, const fs::path& folder) try {
    createFolder(folder);
    const std::vector<fs::path> earlier = earlierFolders(folder, result.culprits.size());
    const StagingFolder staging(folder);
    for (size_t index = 0; index < result.culprits.size(); ++index)
        writeCulprit(result, result.culprits[index], staging.path() / folderName(index));
    writeFile(staging.path() / kResultFile, resultJson(result));

    // At no moment does a result.json sit beside the folders of another result.
    fs::remove(folder / kResultFile);
    std::ranges::for_each(earlier, removeCulprit);
    for (size_t index = 0; index < result.culprits.size(); ++index)
        moveCulprit(staging.path() / folderName(index), folder / folderName(index));
    fs::rename(staging.path() / kResultFile, folder / kResultFile);
} catch (const fs::filesystem_error& error) {
    failToWrite(folder, error);
}

} // namespace fxsleuth::minifier
