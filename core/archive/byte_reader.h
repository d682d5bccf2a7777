#pragma once

#include "core/support/buffer.h"
#include "core/support/error.h"

#include <cstring>

namespace fxsleuth {

/// Reads little-endian fields in order, and throws Error instead of reading past the end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, size_t position = 0) : m_rest(bytes) { take(position); }

    size_t remaining() const { return m_rest.size(); }

    std::string_view take(size_t length) {
        if (length > m_rest.size())
            throw Error("a record runs past the end of its data");
        const std::string_view taken = m_rest.substr(0, length);
        m_rest.remove_prefix(length);
        return taken;
    }

    std::string_view takeLine() {
        const std::string_view line = take(m_rest.find('\n'));
        take(1);
        return line;
    }

    template <typename T>
    T read() {
        T value;
        const std::string_view field = take(sizeof(T));
        std::memcpy(&value, field.data(), field.size());
        return value;
    }

private:
    std::string_view m_rest;
};

/// The reverse of ByteReader::read.
template <typename T>
void appendField(std::string& out, std::type_identity_t<T> value) {
    out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

} // namespace fxsleuth
