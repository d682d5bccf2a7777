#pragma once

#include "minifier/shrink/findings.h"
#include "minifier/shrink/workpiece.h"

/// What happens to a culprit after its nodes have been found, in this order.
namespace fxsleuth::minifier {

/// Drops inner nodes whose users can read one of their operands instead. `pinned` nodes stay.
void bypassNodes(Workpiece& workpiece, const std::vector<std::string>& pinned);

/// Shrinks sizes, simplifies values, and finds what the failure depends on. `findings` is true at every
/// moment.
void shrink(Workpiece& workpiece, Findings& findings);

/// Swaps in synthetic weights and inputs where the failure allows, and strips names and paths. It does the
/// same to the findings, and takes the model's names and this machine's paths out of the failure.
void anonymize(Workpiece& workpiece, Findings& findings, Anonymity& anonymity);
/// Replaces all values and names, whether or not the failure survives that.
void anonymizeWithoutTrials(Workpiece& workpiece, Findings& findings, Anonymity& anonymity);

} // namespace fxsleuth::minifier
