#include "minifier/repro/culprit_folder.h"

#include "minifier/repro/bundle.h"
#include "minifier/repro/picture.h"
#include "minifier/repro/report.h"
#include "minifier/repro/repro.h"
#include "minifier/repro/script_files.h"

namespace fxsleuth::minifier {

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
