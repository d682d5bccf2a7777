#include "core/process/libtorch_worker.h"

#include "core/support/installation.h"

namespace fxsleuth {

Command libTorchWorkerCommand() {
    return {.arguments = {installation::program("fxsleuth-worker")}};
}

} // namespace fxsleuth
