#pragma once

#include "core/graph/program.h"
#include "core/pt2/torch_release.h"
#include "core/support/files.h"

#include <limits>

namespace fxsleuth {

struct Pt2ReadOptions {
    /// Which program to read; empty means the only one.
    std::string method;
};

/// Reads an archive of torch.export.save without running any of it. Weights stay in the file's mapping.
/// Throws Error, whose message names the file.
Program readPt2(const fs::path& path, const Pt2ReadOptions& options = {});
Program parsePt2(const Buffer& file, const std::string& fileName, const Pt2ReadOptions& options = {});

/// The programs in the file; empty if it is no .pt2, which reading it will explain.
std::vector<std::string> listMethods(const fs::path& path);

struct Pt2WriteOptions {
    /// Larger weights are left out. Only fxsleuth can read such a file; it is how stages leave a worker.
    size_t maxWeightBytes = std::numeric_limits<size_t>::max();
    AtomicFile::Durability durability = AtomicFile::Durability::Synced;
    /// The oldest torch that must be able to load it. Newer ones load it too, unless this is 2.5.
    TorchRelease release;
};

/// Writes an archive that torch.export.load reads, whole or not at all. Origins survive. Throws Error.
void writePt2(const Program& program, const fs::path& path, const Pt2WriteOptions& options = {});

/// Several are named after their methods, and need torch 2.8.
void writePt2(const std::vector<const Program*>& programs, const fs::path& path,
              const Pt2WriteOptions& options = {});

/// The call as Python would write it, with the names of the flat inputs and outputs in their places:
/// `([a, b], mode="tanh") -> {"total": add}`. Empty if the file does not say.
std::string formatCall(const Program& program);

} // namespace fxsleuth
