#include "app/window/numbers/activations.h"

#include "core/converter/numerics/arbiter.h"
#include "core/converter/numerics/operator_kinds.h"
#include "core/converter/numerics/retrace.h"
#include "core/converter/registry.h"
#include "core/support/text.h"
#include "minifier/numerics/tap_plans.h"
#include "viewers/theme.h"

namespace fxsleuth::app {
namespace {

using numerics::Tap;
using Job = viewers::BackgroundJob::Context;

/// One run with every tap, and some more.
constexpr size_t kMostCachedBytes = size_t{768} << 20;

/// Ending a worker or unmapping a recording can take longer than a frame.
void discardInBackground(std::shared_ptr<const void> garbage) {
    viewers::BackgroundJob().start([garbage = std::move(garbage)](const Job&) { return [] {}; }, {});
}

/// Its producer's, unless something has written to it since.
Tap tapFor(const Recording& recording, const TensorChoice& choice) {
    const size_t storage = recording.tensors.at(choice.name).storage;
    const bool isUnchanged =
        recording.versionAt(storage, *choice.producer + 1) == recording.versionAt(storage, choice.position);
    return {isUnchanged ? *choice.producer : choice.position - 1, choice.name};
}

bool isOff(const Comparison& output) {
    return output.difference != Difference::None || output.excuse != Excuse::None;
}

struct TapReader {
    const Model& model;
    const Recording& recording;
    Converter& converter;
    const Limits& limits;

    /// One conversion then serves every node. Empty if the converter refuses, or if the taps change the
    /// verdict, as they do by switching a faulty fusion off.
    TapCache::Run readAll(const Tolerance& tolerance, bool areOutputsOff) const {
        const Graph& graph = model.graph();
        std::vector<Tap> taps = minifier::TapPlanner(graph, recording).everything();
        std::ranges::sort(taps);
        const auto readings =
            numerics::TappedArtifact(model, recording, taps, converter, limits).read(model.inputs(), limits);
        if (!readings)
            return {};
        const std::vector<Comparison> outputs =
            numerics::compareOutputs(graph, numerics::recordedOutputs(graph, recording), readings->outputs,
                                     numerics::toleranceFor(converter.settings(), tolerance));
        return std::ranges::any_of(outputs, isOff) == areOutputsOff ? collect(taps, *readings)
                                                                    : TapCache::Run();
    }

    TapCache::Run readOne(const Tap& tap) const {
        numerics::TappedArtifact artifact(model, recording, {tap}, converter, limits);
        if (const auto readings = artifact.read(model.inputs(), limits))
            return collect({tap}, *readings);
        return {{tap, std::string(firstLine(artifact.refusal().message))}};
    }

    TapCache::Run collect(const std::vector<Tap>& taps, const numerics::Readings& readings) const {
        const GraphIndex index(model.graph());
        TapCache::Run run;
        for (size_t i = 0; i < taps.size(); ++i) {
            const auto grid = numerics::quantisationOf(model.graph(), index, taps[i].value);
            run.emplace(taps[i], grid ? restoreIntegers(numerics::recordedValue(recording, taps[i]),
                                                        readings.values[i], *grid)
                                      : readings.values[i]);
        }
        return run;
    }
};

} // namespace

void TapCache::add(Run run) {
    size_t bytes = 0;
    for (const auto& [tap, reading] : run) {
        if (const auto* tensor = std::get_if<Tensor>(&reading))
            bytes += tensor->byteSize();
    }
    auto older = m_runs.begin();
    for (size_t total = bytes; older != m_runs.end() && total + older->second <= m_mostBytes; ++older)
        total += older->second;
    m_runs.erase(older, m_runs.end());
    m_runs.emplace_front(std::move(run), bytes);
}

const TapCache::Reading* TapCache::find(const Tap& tap) {
    for (auto run = m_runs.begin(); run != m_runs.end(); ++run) {
        if (const auto found = run->first.find(tap); found != run->first.end()) {
            m_runs.splice(m_runs.begin(), m_runs, run);
            return &found->second;
        }
    }
    return nullptr;
}

Activations::Activations(Model model, std::optional<Seconds> timeout, std::function<void()> onChanged)
    : m_model(std::move(model)), m_timeout(timeout), m_onChanged(std::move(onChanged)),
      m_workers(std::make_shared<WarmConverter>()), m_cache(kMostCachedBytes) {}

Activations::~Activations() {
    discardInBackground(std::move(m_workers));
    discardInBackground(std::move(m_recording));
    discardInBackground(std::make_shared<TapCache>(std::move(m_cache)));
}

void Activations::setConverter(const ConverterSettings& converter, const Tolerance& tolerance) {
    m_tolerance = tolerance;
    if (std::exchange(m_converter, converter).toArguments() != converter.toArguments())
        forgetConverted();
}

void Activations::forgetConverted() {
    // Nothing is converted before the recording is there, and the reference's run is still wanted.
    if (!m_recording)
        return;
    renewWorkers();
    discardInBackground(std::make_shared<TapCache>(std::exchange(m_cache, TapCache(kMostCachedBytes))));
    m_hasTappedAll = false;
    m_problem.clear();
}

Activations::Answer Activations::ask(const TensorChoice& choice, const Verdict* verdict) {
    const auto awaiting = [&](std::optional<TensorPair> values, const auto& start) -> Answer {
        if (!m_problem.isEmpty())
            return {.values = std::move(values), .note = m_problem, .hasStopped = true};
        if (!isBusy())
            start();
        return {.values = std::move(values), .note = m_step, .isFetching = true};
    };
    if (!m_recording)
        return awaiting(std::nullopt, [&] { record(); });
    if (!m_recording->tensors.contains(choice.name))
        return {.note = "The reference has no plain tensor for this value."};
    const Tap tap = tapFor(*m_recording, choice);
    TensorPair values{numerics::recordedValue(*m_recording, tap)};
    if (verdict == nullptr || values.reference.count() == 0)
        return {values};
    if (!numerics::canTap(m_model.graph(), *m_recording, tap))
        return {values, "The converter cannot return a view that is written through, or undefined contents."};
    const TapCache::Reading* reading = m_cache.find(tap);
    if (reading == nullptr)
        return awaiting(values, [&] { readTaps(tap, *verdict); });
    if (const auto* refusal = std::get_if<std::string>(reading))
        return {values, "The converter could not return this value: " + viewers::displayText(*refusal)};
    values.converted = std::get<Tensor>(*reading);
    return {values};
}

void Activations::stop() {
    if (!isBusy())
        return;
    renewWorkers();
    m_problem = "Stopped.";
}

void Activations::record() {
    fetch("Running the reference…", [this, model = m_model, timeout = m_timeout](const Job& job) {
        return [this, recording = std::make_shared<const Recording>(
                          Reference().record(model.withOtherMethods({}), {timeout, job.stop}))] {
            m_recording = recording;
            m_onChanged();
        };
    });
}

void Activations::readTaps(const Tap& tap, const Verdict& verdict) {
    const bool areOutputsOff = verdict.failure || std::ranges::any_of(verdict.outputs, isOff);
    fetch("Converting to get the converter's value…",
          [this, tap, areOutputsOff, tapsAll = !m_hasTappedAll, model = m_model, recording = m_recording,
           workers = m_workers, settings = m_converter, tolerance = m_tolerance,
           timeout = m_timeout](const Job& job) {
              WarmConverter& converter = *workers;
              if (!converter)
                  converter = makeConverter(settings);
              converter->warmUpRuntime();
              const Limits limits{timeout, job.stop};
              const TapReader reader{model, *recording, *converter, limits};
              return [this, run = tapsAll ? reader.readAll(tolerance, areOutputsOff)
                                          : reader.readOne(tap)]() mutable {
                  m_hasTappedAll = true;
                  m_cache.add(std::move(run));
                  m_onChanged();
              };
          });
}

void Activations::fetch(const QString& step, viewers::BackgroundJob::Work work) {
    m_step = step;
    m_job.start(std::move(work), [this](const QString& message) {
        m_problem = message;
        m_onChanged();
    });
}

void Activations::renewWorkers() {
    m_job.drop();
    discardInBackground(std::exchange(m_workers, std::make_shared<WarmConverter>()));
}

} // namespace fxsleuth::app
