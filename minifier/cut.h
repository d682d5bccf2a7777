#pragma once

#include "core/graph/graph_index.h"
#include "core/support/error.h"
#include "minifier/node_set.h"
#include "minifier/symbolic_sizes.h"

#include <unordered_set>

namespace fxsleuth::minifier {

/// These nodes need a value that a program cannot be given, such as a custom object.
class CutError : public Error {
public:
    using Error::Error;
};

struct Cut {
    /// Its example inputs are the values that crossed the cut in the whole run.
    Program program;
    /// What the recording says that it returns to the user.
    std::vector<Datum> expected;
};

/// Makes programs out of some of a program's nodes. The program and the recording must outlive it.
class Cutter {
public:
    Cutter(const Program& program, const Recording& recording);

    /// Each node computes exactly what it did in the recorded run. Throws CutError.
    Cut cut(const NodeSet& nodes) const;

private:
    class Builder;

    void findTokens();
    void findVariableValues();
    /// Whether the value, as the node at `position` reads it, depends only on weights and constants.
    bool isConstant(const std::string& value, size_t position) const;

    const Program& m_program;
    const Recording& m_recording;
    GraphIndex m_index;
    SymbolicSizes m_sizes;
    /// For each token, the input from which its chain of effects starts.
    std::unordered_map<std::string, const Input*> m_tokens;
    std::unordered_set<std::string> m_variableValues;
    /// For each storage, the first position that sees a write of variable data.
    std::vector<size_t> m_variableSince;
};

} // namespace fxsleuth::minifier
