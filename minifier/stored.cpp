#include "minifier/stored.h"

#include "core/pt2/pt2.h"
#include "core/support/text.h"
#include "minifier/numerics/diagnosis_codec.h"
#include "minifier/result_json.h"
#include "minifier/stored_record.h"

namespace fxsleuth::minifier {
namespace stored {

// Each job is a process.
constexpr int kMostJobs = 1024;

static auto storedNames(Tag<Failure::Kind> /*kind*/) {
    return std::array{"convert", "run", "mismatch"};
}

static auto storedNames(Tag<Precision> /*precision*/) {
    return std::array{"fp32", "fp16", "int8-dynamic"};
}

static auto storedNames(Tag<PredicateSettings::Kind> /*kind*/) {
    return std::array{"auto", "convert", "run",         "mismatch", "script",
                      "op",   "emits",   "undelegated", "callback"};
}

static auto storedNames(Tag<Findings::Factor> /*factor*/) {
    return std::array{"strides",  "constant", "dynamic_size", "second_consumer",
                      "argument", "dtype",    "size",         "values"};
}

static auto storedNames(Tag<ReplayResult::Status> /*status*/) {
    return std::array{"reproduced", "passed", "failed otherwise", "could not run"};
}

static auto storedNames(Tag<ScriptForm> /*form*/) {
    return std::array{"readable", "loaded", "command"};
}

static void listFields(Record& record, Failure& failure) {
    record.field("kind", failure.kind);
    record.field("stage", failure.stage);
    record.field("type", failure.type);
    record.field("message", failure.message);
    record.field("nodes", failure.nodes);
    record.field("op", failure.op);
    record.field("log", failure.log);
    record.field("frames", failure.frames);
    record.field("method", failure.method);
    record.field("worker_lost", failure.wasWorkerLost);
}

static void listFields(Record& record, TorchRelease& release) {
    record.field("major", release.major);
    record.field("minor", release.minor);
    require(!record.isReading() || release.isAtLeast(2, 5), "torch");
}

static void listFields(Record& record, ConverterSettings& converter) {
    record.field("name", converter.name);
    record.field("precision", converter.precision);
    record.field("python", converter.python);
    record.field("options", converter.options);
    record.field("channels_last_io", converter.builtin.hasChannelsLastIo);
    record.field("composites", converter.builtin.keepsComposites);
    record.field("fixed_sizes", converter.builtin.fixesSizes);
    record.field("disabled_passes", converter.builtin.disabledPasses);
    record.field("stop_after", converter.builtin.lastPass);
}

static void listFields(Record& record, PredicateSettings& predicate) {
    record.field("kind", predicate.kind);
    record.field("script", predicate.script);
    record.field("operator", predicate.operatorName);
    record.field("match", predicate.match);
}

static void listFields(Record& record, HuntSettings& settings) {
    record.field("converter", settings.converter);
    record.field("predicate", settings.predicate);
    record.field("rtol", settings.tolerance.rtol);
    record.field("atol", settings.tolerance.atol);
    record.field("timeout", settings.timeout);
    record.field("for_torch", settings.release);
    record.field("input_sets", settings.inputSets);
    record.field("within", settings.within);
    record.field("pinned", settings.pinned);
    record.field("all", settings.findsAll);
    record.field("merge_places", settings.mergesPlaces);
    record.field("shrink", settings.shrinks);
    record.field("anonymize", settings.anonymizes);
    record.field("replay", settings.replays);
    record.field("jobs", settings.jobs);
    record.field("budget_seconds", settings.budget.time);
    record.field("budget_trials", settings.budget.trials);
}

static void listFields(Record& record, Findings::Fact& fact) {
    record.field("factor", fact.factor);
    record.field("matters", fact.matters);
    record.field("change", fact.change);
}

static void listFields(Record& record, Findings::Resize& resize) {
    record.field("input", resize.input);
    record.field("from", resize.from);
    record.field("to", resize.to);
}

static void listFields(Record& record, Anonymity& anonymity) {
    record.field("real_values_kept", anonymity.realValuesKept);
    record.field("keeps_names", anonymity.keepsNames);
    record.field("keeps_source_lines", anonymity.keepsSourceLines);
    record.field("rechecked", anonymity.isRechecked);
    record.field("custom_operators", anonymity.customOperators);
}

static void listFields(Record& record, ReplayResult& replay) {
    record.field("status", replay.status);
    record.field("description", replay.description);
    record.field("output", replay.output);
    record.field("form", replay.form);
}

static void listFields(Record& record, OtherFailure& other) {
    record.field("failure", other.failure);
    record.field("candidate_size", other.candidateSize);
}

// These three leave out the members that hold programs or have a codec of their own.

static void listFields(Record& record, Findings::Variant& variant) {
    record.field("change", variant.change);
    record.field("factor", variant.factor);
}

static void listFields(Record& record, Culprit& culprit) {
    record.field("nodes", culprit.nodes);
    record.field("ops", culprit.ops);
    record.field("failure", culprit.failure);
    record.field("places", culprit.places);
    record.field("places_tried", culprit.placesTried);
    record.field("finished", culprit.isFinished);
    record.field("model_recovers", culprit.modelRecovers);
    record.field("facts", culprit.findings.facts);
    record.field("resized", culprit.findings.resized);
    record.field("made_up", culprit.findings.madeUp);
    record.field("anonymity", culprit.anonymity);
    record.field("replay", culprit.replay);
}

static void listFields(Record& record, HuntResult& result) {
    record.field("judge", result.judge);
    record.field("versions", result.versions);
    record.field("torch", result.release);
    record.field("timeout", result.timeout);
    record.field("model", result.modelName);
    record.field("model_size", result.modelSize);
    record.field("trials", result.trials);
    record.field("search_trials", result.searchTrials);
    record.field("resumed_trials", result.resumedTrials);
    record.field("cancelled", result.wasCancelled);
    record.field("out_of_budget", result.ranOutOfBudget);
    record.field("flaky", result.isFlaky);
    record.field("other_failures", result.otherFailures);
    record.field("note", result.note);
    record.field("warnings", result.warnings);
}

struct ProgramFile {
    std::string file;
    std::vector<std::string> methods;
};

static void listFields(Record& record, ProgramFile& program) {
    record.field("file", program.file);
    record.field("methods", program.methods);
}

} // namespace stored

namespace {

using stored::require;

/// As the command line would.
void requireValid(const HuntSettings& settings) {
    const auto isPositive = [](const auto& number) {
        return !number || *number > std::decay_t<decltype(*number)>();
    };
    require(isPositive(settings.timeout), "timeout");
    require(isPositive(settings.inputSets), "input_sets");
    require(isPositive(settings.jobs) && settings.jobs <= stored::kMostJobs, "jobs");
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
