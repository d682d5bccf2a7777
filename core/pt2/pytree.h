#pragma once

#include "core/archive/torch_file.h"
#include "core/graph/program.h"

/// Between the nested Python values of a call and the graph's flat inputs and outputs. Each throws Error.
namespace fxsleuth::pt2 {

/// The leaves of the saved `(args, kwargs)`, in the order of the spec.
std::vector<Datum> flattenInputs(TorchFile& saved, const std::string& inputSpec);

/// The program's own convention where it uses only tuples, lists and dicts, and otherwise a flat one: any
/// other type would need its library to load.
CallingConvention portableConvention(const Program& program);

/// The reverse of flattenInputs, for a portable spec.
std::vector<Buffer> saveInputs(const std::vector<Datum>& leaves, const std::string& inputSpec);

} // namespace fxsleuth::pt2
