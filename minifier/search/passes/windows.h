#pragma once

#include "minifier/search/search.h"

namespace fxsleuth::minifier {

/// The first round of bisection, in running order. Returns the last node that the failure needs, after one
/// far before it if the fault has turned out to lie in two regions. best() must not be empty.
///
/// A prefix that passes says exactly that the last needed node comes later. A window, which leaves out most
/// of the prefix that has passed, is cheaper to convert, but says so only of a local fault. So a fault is
/// first taken to need one window, then two, and then whole prefixes.
NodeSet bisectByWindows(Search& search);

} // namespace fxsleuth::minifier
