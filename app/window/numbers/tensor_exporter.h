#pragma once

#include "app/window/workbench/workbench.h"

#include <list>

namespace fxsleuth::app {

/// Writes tensors to .npy files in the background.
class TensorExporter {
public:
    /// `onChanged` is called when an export starts, advances or ends.
    TensorExporter(Workbench& workbench, std::function<void()> onChanged)
        : m_workbench(workbench), m_onChanged(std::move(onChanged)) {}

    /// Asks where to put it. `mappedFrom` is the model whose file holds its elements, if one does.
    void offer(const Tensor& tensor, QString name, const std::optional<Model>& mappedFrom);
    /// Leaves no file half written.
    void stop() { m_jobs.clear(); }
    bool isBusy() const { return std::ranges::any_of(m_jobs, &viewers::BackgroundJob::isRunning); }
    size_t bytesWritten() const { return m_bytesWritten; }

private:
    void write(const Tensor& tensor, const std::optional<Model>& mappedFrom, const fs::path& path);

    Workbench& m_workbench;
    std::function<void()> m_onChanged;
    /// One for each export, so that a second does not end the first.
    std::list<viewers::BackgroundJob> m_jobs;
    size_t m_bytesWritten = 0;
};

} // namespace fxsleuth::app
