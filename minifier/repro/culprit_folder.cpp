#include "minifier/repro/culprit_folder.h"

#include "core/support/text.h"
#include "minifier/repro/bundle.h"
#include "minifier/repro/picture.h"
#include "minifier/repro/report.h"
#include "minifier/repro/repro.h"
#include "minifier/repro/script_files.h"

namespace fxsleuth::minifier {

namespace {

/// A script can hide an option that is an absolute path, but not a path that is relative or part of a value.
void warnOfPathsInOptions(const HuntSettings& settings, std::vector<std::string>& warnings) {
    for (const std::string& option : settings.converter.options) {
        const size_t slash = option.find('/');
        if (slash != std::string::npos && slash != option.find('=') + 1) {
            warnings.push_back(fmt::format("{} and {} show --option {}; make it an absolute path to hide it",
                                           kScriptFile, kReportFile, printable(option)));
        }
    }
}

} // namespace

std::vector<std::string> writeCulpritFolder(const HuntResult& result, const Culprit& culprit,
                                            const fs::path& folder) {
    constexpr auto kSynced = AtomicFile::Durability::Synced;
    fs::create_directory(folder);
    const Script script = chosenScript(result, culprit);
    writeScript(script, folder, kSynced);
    writeProgram(culprit.model, result, folder / kProgramFile, kSynced);
    if (const auto& variant = culprit.findings.passingVariant)
        writeProgram(variant->model, result, folder / kPassingFile, kSynced);

    std::vector<std::string> warnings;
    if (result.settings.anonymizes)
        warnOfPathsInOptions(result.settings, warnings);
    try {
        if (const auto svg = svgPicture(culprit.model.graph()))
            writeFile(folder / kPictureFile, *svg);
    } catch (const Error& error) {
        warnings.push_back(fmt::format("there is no {}: {}", kPictureFile, error.what()));
    }

    // A zip is for sharing, and this one would hold what the user asked to keep private.
    if (result.settings.anonymizes && !culprit.anonymity) {
        warnings.push_back(fmt::format("it was not anonymized, so its files hold real weights and names, and "
                                       "there is no {}; let the search run to its end",
                                       kZipFile));
        writeFile(folder / kReportFile, reportMarkdown(result, culprit, script, {}));
        return warnings;
    }
    const Bundle bundle(folder, script.form != ScriptForm::Readable);
    writeFile(folder / kReportFile, reportMarkdown(result, culprit, script, bundle.remark()));
    bundle.write();
    if (!bundle.remark().empty())
        warnings.push_back(bundle.remark());
    return warnings;
}

} // namespace fxsleuth::minifier
