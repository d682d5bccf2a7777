#pragma once

#include "viewers/listing.h"
#include "viewers/stages/line_matching.h"

namespace fxsleuth::viewers {

/// A line of either listing, or a line with what it became.
struct DiffEntry {
    int before = kNoLine;
    int after = kNoLine;
    /// Empty if only names differ.
    std::optional<Tint::Kind> change;
    /// Of a rewritten line: the words that differ.
    std::vector<Span> stressedBefore;
    std::vector<Span> stressedAfter;
};

struct LineDiff {
    /// Every line once, in the later order, with the removed ones where they were.
    std::vector<DiffEntry> entries;
    /// Operators that run at another point, and are otherwise the same.
    size_t moved = 0;

    size_t count(Tint::Kind change) const;
};

/// A line is rewritten if its operator, types or attributes differ, or if it reads another line's value.
LineDiff diffLines(const std::vector<Line>& before, const std::vector<Line>& after);

} // namespace fxsleuth::viewers
