#pragma once

#include "minifier/shrink/findings.h"
#include "minifier/shrink/lab.h"

/// The stages of shrink(). Each stops when the lab has no more trials for it.
namespace fxsleuth::minifier {

void reduceSizes(Lab& lab, Findings& findings);
void simplifyValues(Lab& lab, Findings& findings);

} // namespace fxsleuth::minifier
