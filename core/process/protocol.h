#pragma once

#include "core/process/worker.h"

/// What Worker and serveRequests agree on. resources/python/fxsleuth/workers/protocol.py is the same in
/// Python.
namespace fxsleuth::protocol {

inline constexpr int kVersion = 1;
inline constexpr int kSocketDescriptor = 3;

/// One line, with its newline. Strings travel as the bytes that they are, since a path need not be UTF-8.
std::string encode(Json message);

/// Cuts a stream into messages.
class Inbox {
public:
    /// Reads once, with the flags of recv. False if the other side has hung up.
    bool receive(int socket, int flags);
    /// False if no whole message has arrived. A line that is not JSON gives a discarded value.
    bool pop(Json& message);

private:
    std::string m_pending;
    size_t m_searched = 0;
};

} // namespace fxsleuth::protocol
