#pragma once

#include "core/process/worker.h"

#include <mutex>

namespace fxsleuth::cli {

/// The program at the other end of standard input and output, which answers each line of JSON with one.
class Caller {
public:
    Caller();

    /// Waits for the reply, which is an object. Throws Cancelled if the caller has gone, or Error.
    Json ask(const Json& message);
    /// Requested once nobody reads standard output, so that no work outlives the caller.
    std::stop_token departure() const { return m_departure.get_token(); }

private:
    std::mutex m_mutex;
    std::stop_source m_departure;
};

} // namespace fxsleuth::cli
