#include "minifier/repro/replayer.h"

#include "core/converter/environments.h"
#include "core/process/scratch_space.h"
#include "core/support/installation.h"
#include "core/support/text.h"
#include "minifier/repro/command_judge.h"
#include "minifier/repro/converter_calls.h"
#include "minifier/repro/replay_process.h"
#include "minifier/repro/replay_verdict.h"
#include "minifier/repro/repro.h"
#include "minifier/repro/script_files.h"
#include "minifier/repro/shown_text.h"

namespace fxsleuth::minifier {
namespace {

using Status = ReplayResult::Status;

// A replay converts, runs and compares, in a process that has yet to do its lazy imports.
constexpr int kStepsInReplay = 3;
constexpr Seconds kStartUpAllowance{120};

/// The one that the hunt's trials ran in. Throws Error.
Command convertersPython(const ConverterSettings& converter) {
    if (!converter.python.empty())
        return {.arguments = {converter.python}};
    if (converter.name.ends_with(".py"))
        return {.arguments = {"python3"}};
    if (const auto python = environments::installedPython(*findExternalConverter(converter.name)))
        return {.arguments = {*python, "-I"}};
    throw Error("{} is not installed", converter.name);
}

std::unique_ptr<ReplayProcess> startConvertersPython(const ConverterSettings& converter) {
    Command python = convertersPython(converter);
    python.environment = {"LITERT_TORCH_SHOW_PROGRESS=n"}; // Those lines would bury the errors.
    return std::make_unique<ReplayProcess>(python, slowImportsOf(converter));
}

std::unique_ptr<ReplayProcess> startPlainPython(const HuntSettings& settings) {
    // An anonymous script names its own interpreter in place of the user's.
    const bool needsUsers = settings.anonymizes && !settings.converter.python.empty();
    const Command python{
        .arguments = {needsUsers ? settings.converter.python : installation::tool("python"), "-I", "-S"},
        .environment = {"FXSLEUTH=" + installation::program("fxsleuth").string(),
                        fmt::format("{}={}", kScriptVariable, settings.predicate.script)}};
    return std::make_unique<ReplayProcess>(python, std::vector<std::string>());
}

Limits limitsOfReplay(const HuntSettings& settings, Limits limits) {
    if (const auto step = limits.timeout ? limits.timeout : settings.timeout)
        limits.timeout = kStepsInReplay * *step + kStartUpAllowance;
    return limits;
}

} // namespace

Replayer::Replayer(HuntSettings settings) : m_settings(std::move(settings)) {}

Replayer::~Replayer() = default;

void Replayer::warmUp() {
    try {
        if (!m_warm && callsConverter(m_settings))
            m_warm = startConvertersPython(m_settings.converter);
    } catch (const Error&) {
        m_warm.reset(); // The replay tries again, and says what is wrong.
    }
}

ReplayResult Replayer::replay(const HuntResult& result, const Culprit& culprit, const Limits& limits) {
    throwIfCancelled(limits.stop);
    if (m_settings.predicate.kind == PredicateSettings::Kind::Callback) {
        return {.status = Status::CouldNotRun,
                .description = "the predicate is a Python function, which repro.py cannot call",
                .form = ScriptForm::Command};
    }
    std::optional<ReplayResult> outcome;
    for (const Script& script : possibleScripts(result, culprit)) {
        const ReplayResult attempt = replay(script, result, culprit, limits);
        if (!outcome || attempt.status == Status::Reproduced)
            outcome = attempt;
        if (attempt.status == Status::Reproduced || attempt.status == Status::CouldNotRun)
            break;
    }
    return *outcome;
}

ReplayResult Replayer::replay(const Script& script, const HuntResult& result, const Culprit& culprit,
                              const Limits& limits) {
    std::unique_ptr<ReplayProcess> process;
    try {
        if (script.form == ScriptForm::Command)
            process = startPlainPython(m_settings);
        else
            process = m_warm ? std::move(m_warm) : startConvertersPython(m_settings.converter);
    } catch (const Error& error) {
        return {.status = Status::CouldNotRun,
                .description =
                    "repro.py could not run: " + withShortPaths(error.what(), m_settings.anonymizes),
                .form = script.form};
    }

    const ScratchFolder folder;
    writeScript(script, folder.path(), AtomicFile::Durability::Scratch);
    if (script.form != ScriptForm::Readable)
        writeProgram(culprit.model, result, folder.path() / kProgramFile, AtomicFile::Durability::Scratch);
    std::vector<fs::path> usersFolders;
    for (const fs::path& file : script.userFiles) {
        std::error_code ignored; // The script then reports the file as missing.
        fs::create_symlink(file, folder.path() / file.filename(), ignored);
        usersFolders.push_back(file.parent_path());
    }

    const auto [exit, output] =
        process->run(folder.path() / kScriptFile, usersFolders, limitsOfReplay(m_settings, limits));
    requireScratchSpace();
    const std::string shown = replaceAll(withoutColours(output), (folder.path() / "").string(), "");
    return interpretReplay(culprit, script.form, exit, withShortPaths(shown, m_settings.anonymizes));
}

} // namespace fxsleuth::minifier
