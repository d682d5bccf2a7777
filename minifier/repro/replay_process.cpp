#include "minifier/repro/replay_process.h"

#include "core/support/installation.h"

#include <sys/socket.h>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kOutputCapacity = size_t{256} << 10;
constexpr std::string_view kStartMark = "<the script starts>\n";

} // namespace

ReplayProcess::ReplayProcess(Command python, const std::vector<std::string>& modules)
    : m_output(kOutputCapacity),
      m_child(commandFor(std::move(python), modules),
              {kNullDevice, m_output.writeEnd(), m_output.writeEnd(), m_socket.theirs.get()}) {
    m_socket.theirs = FileDescriptor();
}

Command ReplayProcess::commandFor(Command python, const std::vector<std::string>& modules) const {
    std::vector<std::string>& arguments = python.arguments;
    arguments.insert(arguments.end(), {"-B", "-u", "-X", "utf8", installation::resource("python/replay.py")});
    arguments.insert(arguments.end(), modules.begin(), modules.end());
    python.environment.push_back("TMPDIR=" + m_temporary.path().string());
    return python;
}

ReplayProcess::Ending ReplayProcess::run(const fs::path& script, const std::vector<fs::path>& folders,
                                         const Limits& limits) {
    std::string request = script.string();
    for (const fs::path& folder : folders)
        request += '\0' + folder.string();
    // A few paths fit the socket's buffer. If the child has died, its exit tells the rest.
    ::send(m_socket.ours.get(), request.data(), request.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    m_socket.ours = FileDescriptor();

    const Waiter waiter(limits);
    while (!m_child.hasEnded() &&
           waiter.wait({{m_child.endDescriptor(), POLLIN}, {m_output.readEnd(), POLLIN}}))
        m_output.drain();
    const bool wasInTime = m_child.hasEnded();
    const Exit exit = m_child.finish();
    std::string output = m_output.take();
    // What the imports printed has nothing to do with the failure, unless they were the end of it.
    if (const size_t mark = output.find(kStartMark); mark != std::string::npos)
        output.erase(0, mark + kStartMark.size());
    return {wasInTime ? exit : Exit{Exit::Cause::TimedOut}, std::move(output)};
}

} // namespace fxsleuth::minifier
