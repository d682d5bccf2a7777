#pragma once

#include "core/model/model.h"
#include "core/reference/recording.h"
#include "core/support/error.h"

namespace fxsleuth {

/// LibTorch could not run the program: an operator threw or is unknown, or the process crashed or timed out.
class ReferenceError : public Error {
public:
    using Error::Error;
};

/// Runs programs on LibTorch, in a warm child process. For one thread at a time.
/// Each call throws ReferenceError, Error or Cancelled.
class Reference {
public:
    Reference();

    void warmUp() { m_worker.warmUp(); }
    /// The outputs for which Output::isForUser holds, on the model's inputs.
    std::vector<Datum> run(const Model& model, const Limits& limits);
    /// The values stay in a mapped scratch file, and weights in the model's own.
    Recording record(const Model& model, const Limits& limits);
    /// The same, but a custom operator that cannot run gives seeded values, and so does any later node that
    /// then cannot; see Recording::seededNodes.
    Recording recordOrSeed(const Model& model, const Limits& limits);

private:
    Worker m_worker;
};

} // namespace fxsleuth
