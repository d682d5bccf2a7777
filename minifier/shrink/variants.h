#pragma once

#include "minifier/shrink/findings.h"
#include "minifier/shrink/lab.h"

namespace fxsleuth::minifier {

/// The lab's program with one thing changed. It has yet to be vetted.
struct Variation {
    Findings::Factor factor;
    /// As in Findings::Fact.
    std::string change;
    Program program;
    /// Whether it is the better repro if it still fails. Such a variation is its source's only one.
    bool isSimpler = false;
};

using VariantSource = std::vector<Variation> (*)(Lab& lab);

/// In the order in which to try them.
std::vector<VariantSource> variantSources();

} // namespace fxsleuth::minifier
