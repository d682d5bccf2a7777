#pragma once

#include "minifier/result.h"

namespace fxsleuth::minifier {

class ReplayProcess;
struct Script;

/// Runs a culprit's repro.py as its reader would. For one thread at a time.
class Replayer {
public:
    explicit Replayer(HuntSettings settings);
    ~Replayer();

    /// Lets the next replay's imports overlap the search. It does not wait, and does not throw.
    void warmUp();
    /// Tries the forms of the script until one shows the failure. If none does, it tells what the first did.
    /// The timeout is that of a trial's step. Throws Error or Cancelled.
    ReplayResult replay(const HuntResult& result, const Culprit& culprit, const Limits& limits);

private:
    ReplayResult replay(const Script& script, const HuntResult& result, const Culprit& culprit,
                        const Limits& limits);

    HuntSettings m_settings;
    /// The converter's Python, which has run no script yet.
    std::unique_ptr<ReplayProcess> m_warm;
};

} // namespace fxsleuth::minifier
