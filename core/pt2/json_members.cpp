#include "core/pt2/json_members.h"

#include "core/support/text.h"

#include <algorithm>
#include <utility>

namespace fxsleuth::pt2 {
namespace {

// Most objects fit in the first, and none is copied again past the second.
constexpr size_t kFirstCapacity = 256;
constexpr size_t kPieceSize = 1024;

} // namespace

Members& Members::add(std::string_view json) {
    beginMember();
    m_last += json;
    return *this;
}

Members& Members::add(std::string_view key, std::string_view json) {
    beginMember(key);
    m_last += json;
    return *this;
}

Members& Members::addAll(const UnknownFields& fields) {
    for (const auto& [key, json] : fields)
        add(key, json);
    return *this;
}

Members& Members::addObject(Members inner) {
    beginMember();
    return nest('{', std::move(inner), '}');
}

Members& Members::addObject(std::string_view key, Members inner) {
    beginMember(key);
    return nest('{', std::move(inner), '}');
}

Members& Members::addArray(std::string_view key, Members inner) {
    beginMember(key);
    return nest('[', std::move(inner), ']');
}

void Members::beginMember() {
    if (m_last.size() >= kPieceSize)
        m_pieces.push_back(std::exchange(m_last, {}));
    m_last.reserve(kFirstCapacity);
    if (!std::exchange(m_isEmpty, false))
        m_last += ',';
}

void Members::beginMember(std::string_view key) {
    beginMember();
    m_last.append(quoteLiteral(key)) += ':';
}

Members& Members::nest(char open, Members inner, char close) {
    m_last += open;
    if (inner.m_pieces.empty()) {
        m_last += inner.m_last;
    } else {
        m_pieces.push_back(std::exchange(m_last, std::move(inner.m_last)));
        std::ranges::move(inner.m_pieces, std::back_inserter(m_pieces));
    }
    m_last += close;
    return *this;
}

std::string Members::joined(char open, char close) const {
    size_t size = m_last.size() + 2;
    for (const std::string& piece : m_pieces)
        size += piece.size();
    std::string text;
    text.reserve(size);
    text += open;
    for (const std::string& piece : m_pieces)
        text += piece;
    text.append(m_last) += close;
    return text;
}

} // namespace fxsleuth::pt2
