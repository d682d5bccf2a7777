#pragma once

#include "core/graph/graph.h"

namespace fxsleuth {

struct ModuleFrame {
    std::string path; ///< "layer1.0.conv1"; empty for the root module.
    std::string type; ///< "torch.nn.modules.conv.Conv2d".
    /// Tells the calls of a module apart: a block's one ReLU, called twice, has calls 0 and 1.
    int call = 0;
};

struct SourceFrame {
    std::string file;
    int line = 0;
    std::string function;
    std::string code;
};

/// Both from the outermost to the innermost; empty if torch recorded none.
std::vector<ModuleFrame> moduleStack(const Node& node);
std::vector<SourceFrame> sourceStack(const Node& node);

/// The innermost frame outside torch itself, or else the innermost.
std::optional<SourceFrame> userSourceLine(const Node& node);

/// "model.py:12: return x + y".
std::string formatSourceLine(const SourceFrame& frame);

} // namespace fxsleuth
