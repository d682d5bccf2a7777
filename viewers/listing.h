#pragma once

#include "core/converter/converter.h"
#include "viewers/origins.h"

namespace fxsleuth::viewers {

/// A stage as lines, each with the origins that link it. Beyond what Stage::lines gives, a weight has the
/// origins of its readers, a user input its own name, and the last line kReturnOrigin.
std::vector<Line> listingOf(const Stage& stage);

struct Token {
    enum class Kind { Plain, Value, Type, Operator, Literal, Keyword };

    Kind kind = Kind::Plain;
    std::string_view text;
};

/// Cuts a line into pieces to colour, which together are the whole line.
std::vector<Token> tokenize(std::string_view line);

} // namespace fxsleuth::viewers
