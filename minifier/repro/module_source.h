#pragma once

#include "core/archive/npz.h"
#include "core/graph/program.h"
#include "core/pt2/torch_release.h"
#include "minifier/repro/python_text.h"

namespace fxsleuth::minifier {

/// A program as its author might have written it.
struct ModuleSource {
    /// Defines `Repro`, an nn.Module, and `inputs`.
    std::string text;
    Imports imports;
    /// The tensors that are too large for the text, which reads them from the data file by these names.
    std::vector<NamedTensor> data;
    /// What the text calls each input and weight of the program.
    std::unordered_map<std::string, std::string> names;
};

/// Empty if the program is too large to read, or holds something that plain PyTorch calls cannot say.
std::optional<ModuleSource> moduleSource(const Program& program);

/// The argument `dynamic_shapes` of torch.export.export; empty if every size is fixed. With no release, it
/// leaves the bounds out. Throws Inexpressible if that release cannot be told them.
std::string dynamicShapesSource(const Program& program, std::optional<TorchRelease> release);

} // namespace fxsleuth::minifier
