#pragma once

#include "core/graph/program.h"
#include "core/reference/recording.h"

namespace fxsleuth::minifier {

/// What becomes of a program's symbols in a candidate. Those of the inputs' sizes are fixed to the recorded
/// numbers. One that depends on data stays for as long as the node that brings it in stays, because
/// converters fail on exactly that. The program and the recording must outlive this.
class SymbolicSizes {
public:
    SymbolicSizes(const Program& program, const Recording& recording);

    /// What stands for a number whose producer was cut. Throws CutError if the value is no number.
    Argument literalFor(const std::string& value) const;
    /// Types the node's results in `candidate`, which has the nodes before it, and rewrites its subgraphs.
    void specialise(Node& node, size_t position, Graph& candidate) const;
    /// The ranges of the symbols that are left.
    std::map<std::string, SymbolRange> rangesFor(const Graph& candidate) const;

private:
    const Program& m_program;
    const Recording& m_recording;
    /// For each symbol that depends on data, the position of the node that brings it in.
    std::map<std::string, size_t> m_sources;
};

} // namespace fxsleuth::minifier
