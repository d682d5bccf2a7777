#include "minifier/stored.h"

#include "core/pt2/pt2.h"
#include "core/support/text.h"
#include "minifier/numerics/diagnosis_codec.h"
#include "minifier/result_json.h"
#include "minifier/stored/fields.h"

namespace fxsleuth::minifier {
namespace {

using stored::require;

// Each job is a process.
constexpr int kMostJobs = 1024;

/// As the command line would.
void requireValid(const HuntSettings& settings) {
    const auto isPositive = [](const auto& number) {
        return !number || *number > std::decay_t<decltype(*number)>();
    };
    require(isPositive(settings.timeout), "timeout");
    require(isPositive(settings.inputSets), "input_sets");
    require(isPositive(settings.jobs) && settings.jobs <= kMostJobs, "jobs");
    require(isPositive(settings.budget.time), "budget_seconds");
    require(isPositive(settings.budget.trials), "budget_trials");
    for (const std::string& option : settings.converter.options)
        require(option.find('=') != std::string::npos && !option.starts_with('='), "options");
}

/// Null if it is missing.
const Json& memberOf(const Json& object, const char* name) {
    static const Json kNull;
    const auto found = object.find(name);
    return found == object.end() ? kNull : *found;
}

Json encodeModel(const Model& model, const std::string& name, StoredFiles& files) {
    const std::vector<Model> methods = model.allMethods();
    stored::ProgramFile entry{.file = name};
    std::vector<const Program*> programs;
    for (const Model& method : methods) {
        method.requireUnchanged();
        entry.methods.push_back(method.program().method);
        programs.push_back(&method.program());
    }
    // Its own file may hold other inputs or methods, or be for a torch whose format has less.
    const ScratchFolder folder;
    writePt2(programs, folder.path() / name, {.durability = AtomicFile::Durability::Scratch});
    files[name] = mapFile(folder.path() / name);
    return stored::write(entry);
}

Model decodeModel(const Json& json, const StoredFiles& files, const OperatorSources& operators) {
    const auto entry = stored::read<stored::ProgramFile>(json, "program");
    const auto file = files.find(entry.file);
    if (file == files.end())
        throw stored::BadValue("its program {} is missing", quoteLiteral(entry.file));
    require(!entry.methods.empty(), "methods");
    std::vector<Model> methods;
    for (const std::string& method : entry.methods) {
        Program program =
            parsePt2(file->second, entry.file, {.method = entry.methods.size() > 1 ? method : ""});
        program.method = method;
        methods.push_back(Model::store(std::move(program), operators));
    }
    return methods.front().withOtherMethods({methods.begin() + 1, methods.end()});
}

Json encodeCulprit(const Culprit& culprit, const std::string& stem, StoredFiles& files) {
    Json json = stored::write(culprit);
    json["program"] = encodeModel(culprit.model, stem + ".pt2", files);
    if (culprit.diagnosis)
        json["diagnosis"] = encodeDiagnosis(*culprit.diagnosis);
    if (const auto& variant = culprit.findings.passingVariant) {
        Json& passing = json["passing_variant"] = stored::write(*variant);
        passing["program"] = encodeModel(variant->model, stem + "-passing.pt2", files);
    }
    return json;
}

Culprit decodeCulprit(const Json& json, const StoredFiles& files, const OperatorSources& operators) {
    Culprit culprit{.model = decodeModel(memberOf(json, "program"), files, operators)};
    stored::read(json, culprit, "culprits");
    require(culprit.ops.size() == culprit.nodes.size(), "ops");
    if (culprit.places.empty())
        culprit.places = {culprit.nodes};
    if (const Json& diagnosis = memberOf(json, "diagnosis"); !diagnosis.is_null())
        culprit.diagnosis = decodeDiagnosis(diagnosis);
    if (const Json& passing = memberOf(json, "passing_variant"); !passing.is_null()) {
        Findings::Variant variant{.model = decodeModel(memberOf(passing, "program"), files, operators)};
        stored::read(passing, variant, "passing_variant");
        culprit.findings.passingVariant = std::move(variant);
    }
    return culprit;
}

} // namespace

Json encodeSettings(const HuntSettings& settings) {
    return stored::withVersion(stored::write(settings));
}

HuntSettings decodeSettings(const Json& json) {
    return stored::decodeVersioned(json, "set of options", [&] {
        auto settings = stored::read<HuntSettings>(json, "settings");
        requireValid(settings);
        return settings;
    });
}

Json encodeFailure(const Failure& failure) {
    return stored::write(failure);
}

Failure decodeFailure(const Json& json) {
    return stored::decodeVersioned(json, "failure", [&] { return stored::read<Failure>(json, "failure"); });
}

Json encodeResult(const HuntResult& result, StoredFiles& files) {
    Json json = stored::withVersion(stored::write(result));
    json["settings"] = encodeSettings(result.settings);
    Json& culprits = json["culprits"] = Json::array();
    for (const Culprit& culprit : result.culprits) {
        // Another result's programs may be there already.
        size_t index = culprits.size();
        while (files.contains(folderName(index) + ".pt2"))
            ++index;
        culprits.push_back(encodeCulprit(culprit, folderName(index), files));
    }
    return json;
}

HuntResult decodeResult(const Json& json, const StoredFiles& files, const OperatorSources& operators) {
    return stored::decodeVersioned(json, "result", [&] {
        auto result = stored::read<HuntResult>(json, "result");
        if (const Json& settings = memberOf(json, "settings"); !settings.is_null())
            result.settings = decodeSettings(settings);
        const Json& culprits = memberOf(json, "culprits");
        require(culprits.is_array() || culprits.is_null(), "culprits");
        for (const Json& culprit : culprits)
            result.culprits.push_back(decodeCulprit(culprit, files, operators));
        return result;
    });
}

HuntResult detachedFrom(const Model& whole, HuntResult result) {
    const auto detach = [&](Model& model) {
        StoredFiles files;
        if (model.path() != whole.path())
            model = decodeModel(encodeModel(model, "culprit.pt2", files), files, whole.options().operators);
    };
    try {
        for (Culprit& culprit : result.culprits) {
            detach(culprit.model);
            if (culprit.findings.passingVariant)
                detach(culprit.findings.passingVariant->model);
        }
    } catch (const Error& error) {
        result.warnings.push_back(fmt::format(
            "export the culprits before the model's file changes, as their weights could not be copied: {}",
            error.what()));
    }
    return result;
}

} // namespace fxsleuth::minifier
