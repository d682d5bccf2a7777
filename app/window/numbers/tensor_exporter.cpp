#include "app/window/numbers/tensor_exporter.h"

#include "core/archive/npz.h"
#include "viewers/theme.h"

namespace fxsleuth::app {
namespace {

constexpr size_t kBytesPerReport = size_t{16} << 20;

} // namespace

void TensorExporter::offer(const Tensor& tensor, QString name, const std::optional<Model>& mappedFrom) {
    m_workbench.askForPath(
        {.kind = Workbench::PathRequest::Kind::FileToSave,
         .title = "Export the tensor",
         .filters = {"NumPy arrays (*.npy)"},
         .suggestedName = name.replace('/', '_') + ".npy"},
        [this, tensor, mappedFrom](const fs::path& path) { write(tensor, mappedFrom, path); });
}

void TensorExporter::write(const Tensor& tensor, const std::optional<Model>& mappedFrom,
                           const fs::path& path) {
    if (!isBusy()) {
        m_jobs.clear();
        m_bytesWritten = 0;
    }
    m_jobs.emplace_back().start(
        [this, tensor, mappedFrom, path](const viewers::BackgroundJob::Context& job) {
            AtomicFile file(path);
            size_t untold = 0;
            writeNpy(tensor, [&](Bytes bytes) {
                throwIfCancelled(job.stop);
                file.write(bytes);
                untold += bytes.size();
                if (untold >= kBytesPerReport)
                    job.post([this, more = std::exchange(untold, 0)] {
                        m_bytesWritten += more;
                        m_onChanged();
                    });
            });
            throwIfCancelled(job.stop);
            if (mappedFrom)
                mappedFrom->requireUnchanged();
            file.commit();
            return [this, path] {
                Q_EMIT m_workbench.session().noticed("Exported", viewers::displayText(path.string()));
                m_onChanged();
            };
        },
        [this](const QString& message) {
            Q_EMIT m_workbench.session().failed("Cannot export the tensor", message);
            m_onChanged();
        });
    m_onChanged();
}

} // namespace fxsleuth::app
