#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// Runs .tflite files on LiteRT's own interpreter, in a warm Python process.
class LiteRtRuntime {
public:
    /// An empty path means our own Python.
    LiteRtRuntime(const fs::path& python, bool isUsers);

    void warmUp() { m_worker.warmUp(); }
    std::map<std::string, std::string> versions(const Limits& limits);
    Execution run(const fs::path& artifact, const RunRequest& request, const Limits& limits);
    /// On LiteRT's own kernels, without XNNPACK.
    Rung runWithoutDelegate(const fs::path& artifact, const RunRequest& request, const Limits& limits);

private:
    Worker m_worker;
};

} // namespace fxsleuth
