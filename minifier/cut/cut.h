#pragma once

#include "core/graph/graph_index.h"
#include "minifier/cut/cut_error.h"
#include "minifier/cut/symbolic_sizes.h"
#include "minifier/cut/value_roles.h"
#include "minifier/node_set.h"

namespace fxsleuth::minifier {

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
    const Program& m_program;
    const Recording& m_recording;
    GraphIndex m_index;
    SymbolicSizes m_sizes;
    ValueRoles m_roles;
};

} // namespace fxsleuth::minifier
