#pragma once

#include "core/graph/argument.h"

// The JSON is built as text: a hunt writes a large graph for every trial, and a tree would cost ten times
// more.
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

/// An object with one member, which is how the schema writes a union.
inline std::string tagged(std::string_view tag, std::string_view json) {
    std::string text;
    text.reserve(tag.size() + json.size() + sizeof(R"({"":})"));
    text.append("{\"").append(tag).append("\":").append(json) += '}';
    return text;
}

template <typename Range, typename Encode>
std::string arrayOf(const Range& items, Encode encode) {
    Members members;
    for (const auto& item : items)
        members.add(encode(item));
    return members.array();
}

} // namespace fxsleuth::pt2
