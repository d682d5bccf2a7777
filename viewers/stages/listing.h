#pragma once

#include "core/converter/converter.h"
#include "viewers/selection_model.h"
#include "viewers/tint.h"

namespace fxsleuth::viewers {

/// A stage as lines, each with the origins that link it. Beyond what Stage::lines gives, a weight has the
/// origins of its readers, a user input its own name, and the last line kReturnOrigin.
std::vector<Line> listingOf(const Stage& stage);

inline StageLabel labelOf(const Stage& stage) {
    return {stage.name, stage.note.empty()};
}

/// Bytes of a line.
struct Span {
    size_t start = 0;
    size_t end = 0;
};

struct RowStyle {
    /// In its stage, from 1. A line of the stage that a diff starts from has 0.
    int number = 0;
    std::optional<Tint::Kind> change;
    /// Of a rewritten line: the words that differ.
    std::vector<Span> stressed;
    /// Where its operator runs, if the stage has delegates.
    std::optional<Tint> delegation;

    bool isEarlier() const { return number == 0; }
};

struct Listing {
    std::vector<Line> lines;
    /// One for each line.
    std::vector<RowStyle> styles;
    /// If set, the lines name its nodes, and picking a line picks the node.
    std::shared_ptr<const Graph> graph;
    StageLabel stage;
    bool isDiff = false;
};

/// Numbered, and otherwise unadorned.
Listing plainListing(std::vector<Line> lines);

struct Token {
    enum class Kind { Plain, Value, Type, Operator, Literal, Keyword };

    Kind kind = Kind::Plain;
    std::string_view text;
};

/// Cuts a line into pieces to colour, which together are the whole line.
std::vector<Token> tokenize(std::string_view line);

} // namespace fxsleuth::viewers
