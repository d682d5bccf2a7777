#pragma once

#include "minifier/result.h"
#include "minifier/stored/record.h"

#include <array>

/// The stored format: the name of each field and each enumerator. Names are only ever added.
namespace fxsleuth::minifier::stored {

inline auto storedNames(Tag<Failure::Kind> /*kind*/) {
    return std::array{"convert", "run", "mismatch"};
}

inline auto storedNames(Tag<Precision> /*precision*/) {
    return std::array{"fp32", "fp16", "int8-dynamic"};
}

inline auto storedNames(Tag<PredicateSettings::Kind> /*kind*/) {
    return std::array{"auto", "convert", "run",         "mismatch", "script",
                      "op",   "emits",   "undelegated", "callback"};
}

inline auto storedNames(Tag<Findings::Factor> /*factor*/) {
    return std::array{"strides",  "constant", "dynamic_size", "second_consumer",
                      "argument", "dtype",    "size",         "values"};
}

inline auto storedNames(Tag<ReplayResult::Status> /*status*/) {
    return std::array{"reproduced", "passed", "failed otherwise", "could not run"};
}

inline auto storedNames(Tag<ScriptForm> /*form*/) {
    return std::array{"readable", "loaded", "command"};
}

inline void listFields(Record& record, Failure& failure) {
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

inline void listFields(Record& record, TorchRelease& release) {
    record.field("major", release.major);
    record.field("minor", release.minor);
    require(!record.isReading() || release.isAtLeast(2, 5), "torch");
}

inline void listFields(Record& record, ConverterSettings& converter) {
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

inline void listFields(Record& record, PredicateSettings& predicate) {
    record.field("kind", predicate.kind);
    record.field("script", predicate.script);
    record.field("operator", predicate.operatorName);
    record.field("match", predicate.match);
}

inline void listFields(Record& record, HuntSettings& settings) {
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

inline void listFields(Record& record, Findings::Fact& fact) {
    record.field("factor", fact.factor);
    record.field("matters", fact.matters);
    record.field("change", fact.change);
}

inline void listFields(Record& record, Findings::Resize& resize) {
    record.field("input", resize.input);
    record.field("from", resize.from);
    record.field("to", resize.to);
}

inline void listFields(Record& record, Anonymity& anonymity) {
    record.field("real_values_kept", anonymity.realValuesKept);
    record.field("keeps_names", anonymity.keepsNames);
    record.field("keeps_source_lines", anonymity.keepsSourceLines);
    record.field("rechecked", anonymity.isRechecked);
    record.field("custom_operators", anonymity.customOperators);
}

inline void listFields(Record& record, ReplayResult& replay) {
    record.field("status", replay.status);
    record.field("description", replay.description);
    record.field("output", replay.output);
    record.field("form", replay.form);
}

inline void listFields(Record& record, OtherFailure& other) {
    record.field("failure", other.failure);
    record.field("candidate_size", other.candidateSize);
}

// These three leave out the members that hold programs or have a codec of their own.

inline void listFields(Record& record, Findings::Variant& variant) {
    record.field("change", variant.change);
    record.field("factor", variant.factor);
}

inline void listFields(Record& record, Culprit& culprit) {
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

inline void listFields(Record& record, HuntResult& result) {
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

inline void listFields(Record& record, ProgramFile& program) {
    record.field("file", program.file);
    record.field("methods", program.methods);
}

} // namespace fxsleuth::minifier::stored
