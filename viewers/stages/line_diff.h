#pragma once

#include "viewers/stages/line_matching.h"
#include "viewers/stages/listing.h"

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
    bool isOperator = false;
};

/// The first four are of operators.
struct DiffCounts {
    size_t added = 0;
    size_t removed = 0;
    size_t rewritten = 0;
    /// They run at another point, and are otherwise the same.
    size_t moved = 0;
    /// Changed in any way: constants, inputs, returns, and lines that are no IR.
    size_t otherLines = 0;

    bool operator==(const DiffCounts&) const = default;
};

struct LineDiff {
    /// Every line once, in the later order, with the removed ones where they were.
    std::vector<DiffEntry> entries;
    DiffCounts counts;
};

/// A line is rewritten if its operator, types or attributes differ, or if it reads another value.
LineDiff diffLines(const std::vector<Line>& before, const std::vector<Line>& after);

} // namespace fxsleuth::viewers
