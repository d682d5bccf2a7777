#pragma once

#include "core/process/worker.h"

/// The worker's side of Reference. A program that LibTorch cannot run is a reply with a "failure".
namespace fxsleuth::libtorch {

Json serveRun(const Json& request);
Json serveRecord(const Json& request, bool seeds);

} // namespace fxsleuth::libtorch
