#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

/// Runs a culprit's repro.py as its reader would.
class Replayer {
public:
    explicit Replayer(HuntSettings settings);
    ~Replayer();

    /// Lets the next replay's imports overlap the search. It does not wait, and does not throw.
    void warmUp();
    /// Throws Error or Cancelled.
    ReplayResult replay(const HuntResult& result, const Culprit& culprit, const Limits& limits);

private:
    HuntSettings m_settings;
};

} // namespace fxsleuth::minifier
