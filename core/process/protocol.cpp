#include "core/process/protocol.h"

#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace fxsleuth::protocol {
namespace {

// The JSON library insists on UTF-8, so it is shown each byte as the code point of the same number.

std::string bytesToCodePoints(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size());
    for (const unsigned char byte : bytes) {
        if (byte >= 0x80)
            text += static_cast<char>(0xc0 | byte >> 6);
        text += static_cast<char>(byte >= 0x80 ? byte & 0xbf : byte);
    }
    return text;
}

std::string codePointsToBytes(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size());
    for (size_t i = 0; i < text.size(); ++i) {
        const auto lead = static_cast<unsigned char>(text[i]);
        bytes += lead == 0xc2 || lead == 0xc3 ? static_cast<char>(lead << 6 | (text[++i] & 0x3f)) : text[i];
    }
    return bytes;
}

void recodeStrings(Json& value, std::string (*recode)(std::string_view)) {
    if (value.is_string()) {
        value = recode(value.get_ref<const std::string&>());
    } else if (value.is_array()) {
        for (Json& element : value)
            recodeStrings(element, recode);
    } else if (value.is_object()) {
        Json::object_t recoded;
        for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
            recodeStrings(member, recode);
            recoded.emplace(recode(key), std::move(member));
        }
        value = std::move(recoded);
    }
}

} // namespace

std::string encode(Json message) {
    recodeStrings(message, bytesToCodePoints);
    return codePointsToBytes(message.dump()) + '\n';
}

bool Inbox::receive(int socket, int flags) {
    // All that is there: after a crash, this is the only chance to read the last events.
    constexpr int kSmallestRead = 4096;
    int available = 0;
    ::ioctl(socket, FIONREAD, &available);
    std::string chunk(std::max(available, kSmallestRead), '\0');
    const ssize_t count = ::recv(socket, chunk.data(), chunk.size(), flags);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR;
    m_pending.append(chunk, 0, count);
    return count > 0;
}

bool Inbox::pop(Json& message) {
    const size_t end = m_pending.find('\n', m_searched);
    m_searched = end == std::string::npos ? m_pending.size() : 0;
    if (end == std::string::npos)
        return false;
    message = Json::parse(bytesToCodePoints(std::string_view(m_pending).substr(0, end)), nullptr, false);
    m_pending.erase(0, end + 1);
    recodeStrings(message, codePointsToBytes);
    return true;
}

} // namespace fxsleuth::protocol
