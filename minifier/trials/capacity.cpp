#include "minifier/trials/capacity.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sched.h>
#include <sstream>

namespace fxsleuth::minifier {
namespace {

namespace fs = std::filesystem;

// A bisection gains one step each time that the jobs double.
constexpr size_t kMostJobs = 8;
// A job also has a runtime and a reference, and others want memory too.
constexpr size_t kMemoryMargin = 2;
constexpr size_t kKibibyte = 1024;

/// The number after `label`, in a file of lines such as "MemAvailable: 123 kB".
std::optional<size_t> readField(const fs::path& file, std::string_view label) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        size_t number = 0;
        if (line.starts_with(label) && std::istringstream(line.substr(label.size())) >> number)
            return number;
    }
    return std::nullopt;
}

/// Our control group and those around it, any of which may set a limit.
std::vector<fs::path> controlGroups() {
    std::vector<fs::path> groups{"/sys/fs/cgroup"};
    std::ifstream stream("/proc/self/cgroup");
    for (std::string line; std::getline(stream, line);) {
        if (!line.starts_with("0::/"))
            continue;
        for (const fs::path& name : fs::path(line.substr(line.find('/'))).relative_path())
            groups.push_back(groups.back() / name);
    }
    return groups;
}

size_t largestChild() {
    size_t largest = 0;
    std::error_code ignored;
    for (const fs::path& task : fs::directory_iterator("/proc/self/task", ignored)) {
        std::ifstream children(task / "children");
        for (std::string child; children >> child;)
            largest = std::max(largest, readField("/proc/" + child + "/status", "VmHWM:").value_or(0));
    }
    return largest * kKibibyte;
}

} // namespace

Capacity Capacity::measure() {
    cpu_set_t allowed;
    Capacity capacity{.freeBytes = readField("/proc/meminfo", "MemAvailable:").value_or(0) * kKibibyte,
                      .bytesPerJob = largestChild()};
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        capacity.cores = CPU_COUNT(&allowed);
    for (const fs::path& group : controlGroups()) {
        size_t quota = 0;
        size_t period = 0;
        if (std::ifstream(group / "cpu.max") >> quota >> period && period > 0)
            capacity.cores = std::min(capacity.cores, quota / period);
        // Cached files give way, so only anonymous memory counts as used.
        if (const auto limit = readField(group / "memory.max", "")) {
            const size_t used = std::min(*limit, readField(group / "memory.stat", "anon ").value_or(0));
            capacity.freeBytes = std::min(capacity.freeBytes, *limit - used);
        }
    }
    return capacity;
}

size_t Capacity::jobs() const {
    const size_t fitting = 1 + freeBytes / std::max<size_t>(kMemoryMargin * bytesPerJob, 1);
    return std::clamp<size_t>(std::min(cores, fitting), 1, kMostJobs);
}

} // namespace fxsleuth::minifier
