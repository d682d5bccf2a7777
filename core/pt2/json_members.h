#pragma once

#include "core/graph/argument.h"

namespace fxsleuth::pt2 {

/// Collects the members of a JSON object or array as text. Large text stays in pieces until it is asked for,
/// so nesting it does not copy it.
class Members {
public:
    Members& add(std::string_view json);
    Members& add(std::string_view key, std::string_view json);
    Members& addAll(const UnknownFields& fields);
    Members& addObject(Members inner);
    Members& addObject(std::string_view key, Members inner);
    Members& addArray(std::string_view key, Members inner);

    std::string object() const { return joined('{', '}'); }
    std::string array() const { return joined('[', ']'); }

private:
    void beginMember();
    void beginMember(std::string_view key);
    Members& nest(char open, Members inner, char close);
    std::string joined(char open, char close) const;

    std::vector<std::string> m_pieces;
    std::string m_last;
    bool m_isEmpty = true;
};

} // namespace fxsleuth::pt2
