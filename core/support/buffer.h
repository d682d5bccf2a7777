#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fxsleuth {

using Bytes = std::span<const std::byte>;

inline Bytes bytesOf(std::string_view text) {
    return std::as_bytes(std::span(text));
}

/// Read-only bytes that keep their owner (a file mapping, a vector, a LibTorch tensor) alive. Cheap to copy.
class Buffer {
public:
    Buffer() = default;
    Buffer(std::shared_ptr<const void> owner, Bytes bytes) : m_owner(std::move(owner)), m_bytes(bytes) {}

    template <typename T>
    static Buffer owning(std::vector<T> values) {
        const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
        return {owner, std::as_bytes(std::span(*owner))};
    }
    static Buffer copyOf(Bytes bytes) { return owning(std::vector(bytes.begin(), bytes.end())); }

    Bytes bytes() const { return m_bytes; }
    const std::byte* data() const { return m_bytes.data(); }
    size_t size() const { return m_bytes.size(); }
    std::string_view text() const { return {reinterpret_cast<const char*>(data()), size()}; }

    /// Throws Error if the range does not lie within this buffer.
    Buffer slice(size_t offset, size_t length) const;

private:
    std::shared_ptr<const void> m_owner;
    Bytes m_bytes;
};

} // namespace fxsleuth
