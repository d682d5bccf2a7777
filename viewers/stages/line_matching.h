#pragma once

#include "core/graph/print.h"

namespace fxsleuth::viewers {

inline constexpr int kNoLine = -1;

/// A piece of a line that counts when it is compared. Spaces and the names of values do not.
struct Word {
    enum class Role : uint8_t { Text, Label, Definition, Use };

    Role role = Role::Text;
    /// Points into the line.
    std::string_view text;
    /// Of a use: the line that defines the value, and which of that line's values it is.
    int producer = kNoLine;
    int result = 0;
};

/// A line of any IR that writes its values as %name: ours, or MLIR.
struct Statement {
    std::vector<Word> words;
    /// The line that defines each value that it reads.
    std::vector<int> producers;
    /// Hashes: of what it says apart from names and labels; of its origins; of both, and of all that feeds
    /// it.
    size_t form = 0;
    size_t origins = 0;
    size_t ancestry = 0;
    /// Without its dialect, in lower case: "conv2d".
    std::string op;
    bool isUserInput = false;
    /// Not a constant, an input, a return or a heading.
    bool isOperator = false;
    /// Its counterpart in the other listing.
    int partner = kNoLine;
};

struct Matching {
    std::vector<Statement> before;
    std::vector<Statement> after;
};

/// Pairs each line with what it became, by origins and by the flow of values, in linear time. The result
/// points into the lines.
Matching matchLines(const std::vector<Line>& before, const std::vector<Line>& after);

} // namespace fxsleuth::viewers
