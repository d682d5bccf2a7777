#pragma once

#include "core/converter/runtime.h"

namespace fxsleuth {

/// Runs .tflite files on LiteRT's own interpreter, in a warm Python process.
class LiteRtRuntime final : public Runtime {
public:
    /// An empty path means our own Python.
    LiteRtRuntime(const fs::path& python, bool isUsers);

    void warmUp() override { m_worker.warmUp(); }
    std::map<std::string, std::string> versions(const Limits& limits) override;
    Execution run(const fs::path& artifact, const RunRequest& request, const Limits& limits) override;
    std::vector<Rung> climb(const fs::path& artifact, const RunRequest& request,
                            const Limits& limits) override;
    /// On LiteRT's own kernels, without XNNPACK.
    Rung runWithoutDelegate(const fs::path& artifact, const RunRequest& request, const Limits& limits);

private:
    Worker m_worker;
};

} // namespace fxsleuth
