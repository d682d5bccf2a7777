#include "core/converter/environments.h"

#include "core/converter/circle_runtime.h"
#include "core/converter/python_worker.h"
#include "core/process/scratch.h"
#include "core/process/worker.h"
#include "core/support/full_disk.h"
#include "core/support/installation.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <fcntl.h>
#include <thread>

namespace fxsleuth::environments {
namespace {

/// A copy of the list of packages, written last. workers/protocol.py locks it.
constexpr std::string_view kRecordName = ".fxsleuth-environment.yml";
constexpr std::string_view kLockName = ".lock";
constexpr std::chrono::milliseconds kLockInterval{200};

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path home() {
    if (!variable("FXSLEUTH_HOME").empty())
        return fs::absolute(variable("FXSLEUTH_HOME"));
    if (!variable("XDG_DATA_HOME").empty())
        return fs::path(variable("XDG_DATA_HOME")) / "fxsleuth";
    return fs::path(variable("HOME")) / ".local/share/fxsleuth";
}

fs::path findPackageManager() {
    std::vector<fs::path> candidates;
    for (const char* name : {"micromamba", "mamba", "conda"}) {
        for (const std::string_view folder : split(variable("PATH"), ':'))
            candidates.push_back(fs::path(folder) / name);
    }
    // Where they are shell functions, these name the program.
    candidates.insert(candidates.end(), {variable("MAMBA_EXE"), variable("CONDA_EXE")});
    for (const fs::path& candidate : candidates) {
        if (candidate.is_absolute() && ::access(candidate.c_str(), X_OK) == 0)
            return candidate;
    }
    throw Error(
        "installing a converter needs micromamba, mamba or conda on the PATH; install one, or use a Python "
        "that has the converter with --python");
}

/// Not open if another process has the lock, which lasts until the descriptor closes.
FileDescriptor tryToLock(const fs::path& path) {
    FileDescriptor file(::open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
    if (!file.isOpen()) {
        throwIfDiskIsFull(errno, path.parent_path());
        throw Error("cannot write {}; set FXSLEUTH_HOME to a writable folder", path.string());
    }
    const bool isTaken = ::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return isTaken ? FileDescriptor() : std::move(file);
}

/// Installations take turns, since even those of two converters share the package manager's downloads.
FileDescriptor awaitTurn(const fs::path& environments, const std::stop_token& stop) {
    while (true) {
        if (FileDescriptor lock = tryToLock(environments / kLockName); lock.isOpen())
            return lock;
        throwIfCancelled(stop);
        std::this_thread::sleep_for(kLockInterval);
    }
}

bool isInstalled(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / kRecordName, ignored) && fs::exists(folder / "bin/python", ignored);
}

/// An environment holds its own path, so a new one is built in place, and the old one waits here until that
/// has worked.
fs::path asideOf(const fs::path& folder) {
    return folder.string() + ".previous";
}

/// The record goes first, so that what a kill leaves does not count as installed.
void discard(const fs::path& folder) {
    std::error_code ignored;
    if (!fs::is_symlink(folder, ignored))
        fs::remove(folder / kRecordName, ignored);
    fs::remove_all(folder, ignored);
}

/// Ends an installation, however far it got: the new environment stays if it is whole, and else the old one.
void keepWholeOne(const fs::path& folder) {
    std::error_code ignored;
    if (isInstalled(folder)) {
        discard(asideOf(folder));
        return;
    }
    discard(folder);
    fs::rename(asideOf(folder), folder, ignored);
}

/// Throws Error if a worker runs in it. Those share a lock on the record.
void setAside(const fs::path& folder) {
    const FileDescriptor lock = tryToLock(folder / kRecordName);
    if (!lock.isOpen()) {
        throw Error("{} needs renewing, but another fxsleuth is using it; end that one, then try again",
                    folder.string());
    }
    std::error_code error;
    fs::rename(folder, asideOf(folder), error);
    if (error)
        failToWriteTo(folder.parent_path(), error);
}

/// Metadata outlives damage to a package, so only importing it tells.
bool imports(const ExternalConverter& converter, const fs::path& python, const Limits& limits) {
    try {
        Worker worker(std::string(converter.name),
                      pythonWorkerCommand(python, fmt::format("converters.{}", converter.module), false));
        worker.call({{"command", "versions"}}, limits);
        return survey(converter, python, false, limits).missing.empty();
    } catch (const Error&) {
        return false;
    } catch (const WorkerLost&) {
        return false;
    }
}

void create(const fs::path& manager, const fs::path& folder, std::string_view packages,
            const std::function<void(std::string_view)>& onProgress, const Limits& limits) {
    // The installer writes a requirements file beside the list, and ours may be read-only.
    const ScratchFolder scratch;
    writeFile(scratch.path() / "environment.yml", packages);
    const CommandResult result =
        runCommand({.arguments = {manager, "env", "create", "--yes", "--prefix", folder, "--file",
                                  scratch.path() / "environment.yml"},
                    .environment = {"PYTHONNOUSERSITE=1", "PYTHONPATH=", "PYTHONUNBUFFERED=1",
                                    "TMPDIR=" + scratch.path().string()},
                    .onOutputLine = onProgress},
                   limits);
    if (!result.exit.isSuccess()) {
        if (const std::string_view complaint = findFullDiskComplaint(result.errors); !complaint.empty()) {
            throw FullDisk(fmt::format(
                "{} found a disk full ({}); free some space in {}, in TMPDIR and where it "
                "keeps its downloads, then try again",
                manager.filename().string(), printable(trim(complaint)), folder.parent_path().string()));
        }
        const auto lines = split(trim(result.errors), '\n');
        throw Error("{} {}{}{}; check the network and the free space, then try again",
                    manager.filename().string(), result.exit.describe(), lines.empty() ? "" : ": ",
                    lines.empty() ? "" : printable(lines.back()));
    }
}

} // namespace

fs::path folderOf(const ExternalConverter& converter) {
    return home() / "environments" / converter.environment;
}

std::optional<fs::path> installedPython(const ExternalConverter& converter) try {
    const fs::path folder = folderOf(converter);
    // An update that was killed must not cost the environment that worked.
    if (!isInstalled(folder) && isInstalled(asideOf(folder))) {
        if (const FileDescriptor turn = tryToLock(folder.parent_path() / kLockName); turn.isOpen())
            keepWholeOne(folder);
    }
    return isInstalled(folder) ? std::optional(folder / "bin/python") : std::nullopt;
} catch (const Error&) {
    return std::nullopt; // Installing says what is wrong with the folder.
}

bool install(const ExternalConverter& converter, const std::function<void(std::string_view)>& onProgress,
             const Limits& limits) {
    const fs::path folder = folderOf(converter);
    const Buffer packages =
        mapFile(installation::resource(fmt::format("environments/{}.yml", converter.environment)));
    createFolder(folder.parent_path());
    const FileDescriptor turn = awaitTurn(folder.parent_path(), limits.stop);
    keepWholeOne(folder);
    if (isInstalled(folder) && mapFile(folder / kRecordName).text() == packages.text() &&
        unlessDiskFills([&] { return imports(converter, folder / "bin/python", limits); }))
        return false;

    const fs::path manager = findPackageManager();
    if (isInstalled(folder))
        setAside(folder);
    try {
        create(manager, folder, packages.text(), onProgress, limits);
        writeFile(folder / kRecordName, packages.text());
        if (!isInstalled(folder))
            throw Error("{} put no Python into {}; try again", manager.filename().string(), folder.string());
    } catch (...) {
        keepWholeOne(folder);
        throw;
    }
    keepWholeOne(folder);
    return true;
}

Survey survey(const ExternalConverter& converter, const fs::path& python, bool isUsers,
              const Limits& limits) {
    std::vector<std::string_view> packages = split(converter.packages, ' ');
    packages.emplace_back("torch");
    Worker worker(python.string(), pythonWorkerCommand(python, "packages", isUsers));
    Survey result;
    try {
        worker.call({{"command", "versions"}, {"packages", packages}}, limits).get_to(result.versions);
    } catch (const WorkerLost& lost) {
        throw Error("{} {} when asked for its packages; check that installation", python.string(),
                    lost.what());
    }
    for (const std::string_view package : packages) {
        if (!result.versions.contains(std::string(package)))
            result.missing.emplace_back(package);
    }
    return result;
}

std::string remedy(const ExternalConverter& converter, const fs::path& usersPython) {
    if (usersPython.empty())
        return fmt::format("fxsleuth converters install {}", converter.name);
    return fmt::format("{} -m pip install --upgrade {}", quoteForShell(usersPython.string()),
                       converter.packages);
}

std::span<const Row> rows() {
    static const std::vector<Row> all = [] {
        std::vector<Row> result{{.name = std::string(kLiteRtTarget.name)},
                                {.name = std::string(kCircleTarget.name),
                                 .needs = &circleRuntimePackages(),
                                 .convertsWithout = true}};
        for (const ExternalConverter& converter : externalConverters())
            result.push_back({.name = std::string(converter.name), .needs = &converter});
        return result;
    }();
    return all;
}

State stateOf(const Row& row, const fs::path& usersPython, const Limits& limits) {
    State state{.name = row.name};
    if (row.needs == nullptr) {
        state.survey.versions["fxsleuth"] = installation::version();
        return state;
    }
    state.python = usersPython.empty() ? installedPython(*row.needs).value_or("") : usersPython;
    for (const std::string_view package : split(row.needs->packages, ' '))
        state.survey.missing.emplace_back(package);
    try {
        if (!state.python.empty())
            state.survey = survey(*row.needs, state.python, !usersPython.empty(), limits);
    } catch (const Error&) {
        // A damaged environment of ours counts as missing, since installing mends it.
        if (!usersPython.empty())
            throw;
    }
    if (!state.survey.missing.empty())
        state.remedy = remedy(*row.needs, usersPython);
    return state;
}

std::string describeVersions(const Survey& survey) {
    std::string text;
    for (const auto& [package, version] : survey.versions)
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", package, version);
    return text;
}

} // namespace fxsleuth::environments
