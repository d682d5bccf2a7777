#pragma once

#include <chrono>
#include <fstream>
#include <string>
#include <thread>

namespace fxsleuth::test {

/// Waits until the process is gone or a zombie, since a kill takes effect in its own time.
inline bool dies(int pid) {
    for (int attempt = 0; attempt < 3000; ++attempt) {
        std::string status;
        std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), status);
        if (status.empty() || status.find(") Z ") != std::string::npos)
            return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

} // namespace fxsleuth::test
