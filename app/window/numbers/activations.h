#pragma once

#include "app/window/numbers/tensor_choices.h"
#include "app/window/numbers/tensor_summary.h"
#include "viewers/background_job.h"

#include <list>

namespace fxsleuth::app {

/// The converter's values from its latest runs, within a bound on memory. The values of one run share a file,
/// so they stay or go together.
class TapCache {
public:
    /// A value, or why the converter gave none.
    using Reading = std::variant<Tensor, std::string>;
    using Run = std::map<numerics::Tap, Reading>;

    explicit TapCache(size_t mostBytes) : m_mostBytes(mostBytes) {}

    /// Drops the runs that were used longest ago, but never this one.
    void add(Run run);
    /// Null if no run has it.
    const Reading* find(const numerics::Tap& tap);

private:
    size_t m_mostBytes;
    /// Each with its size; the last used comes first.
    std::list<std::pair<Run, size_t>> m_runs;
};

/// What the nodes of one model compute, in the reference and with one converter. It fetches in the
/// background, and its workers stay warm between fetches. No method blocks.
class Activations {
public:
    struct Answer {
        std::optional<TensorPair> values;
        /// What is being done for it, or why something is missing.
        QString note;
        bool isFetching = false;
        /// Whether retry() may bring more.
        bool hasStopped = false;
    };

    /// `onChanged` is called when an answer may have changed.
    Activations(Model model, std::optional<Seconds> timeout, std::function<void()> onChanged);
    Activations(const Activations&) = delete;
    Activations& operator=(const Activations&) = delete;
    ~Activations();

    const Model& model() const { return m_model; }
    /// Other settings than before drop the converter's values.
    void setConverter(const ConverterSettings& converter, const Tolerance& tolerance);
    /// For when the same settings may give other values, as after an edit to a pipeline.
    void forgetConverted();
    /// What is known of it. Starts to fetch what is not, unless another fetch is running, since stopping that
    /// would cost its worker. With no verdict, the converter is left alone.
    Answer ask(const TensorChoice& choice, const Verdict* verdict);
    void stop();
    void retry() { m_problem.clear(); }
    bool isBusy() const { return m_job.isRunning(); }

private:
    using WarmConverter = std::unique_ptr<Converter>;

    void record();
    void readTaps(const numerics::Tap& tap, const Verdict& verdict);
    void fetch(const QString& step, viewers::BackgroundJob::Work work);
    void renewWorkers();

    Model m_model;
    std::optional<Seconds> m_timeout;
    std::function<void()> m_onChanged;
    ConverterSettings m_converter;
    Tolerance m_tolerance;
    /// Only one fetch uses it at a time: a fetch that is stopped takes it along.
    std::shared_ptr<WarmConverter> m_workers;
    std::shared_ptr<const Recording> m_recording;
    TapCache m_cache;
    bool m_hasTappedAll = false;
    viewers::BackgroundJob m_job;
    QString m_step;
    QString m_problem;
};

} // namespace fxsleuth::app
