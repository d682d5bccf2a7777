#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace fxsleuth {
namespace {

bool isControl(unsigned char c) {
    return c < 0x20 || c == 0x7f;
}

void appendEscaped(std::string& out, char c) {
    if (c == '\n')
        out += "\\n";
    else if (isControl(c))
        out += fmt::format("\\u{:04x}", static_cast<int>(c));
    else
        out += c;
}

} // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    const size_t start = text.find_first_not_of(kSpace);
    if (start == std::string_view::npos)
        return {};
    return text.substr(start, text.find_last_not_of(kSpace) - start + 1);
}

std::string_view firstLine(std::string_view text) {
    text = trim(text);
    return text.substr(0, text.find('\n'));
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (size_t at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::string printable(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (const char c : text)
        appendEscaped(result, c);
    return result;
}

std::string quoteLiteral(std::string_view text) {
    const auto needsEscape = [](char c) { return c == '"' || c == '\\' || isControl(c); };
    std::string result;
    result.reserve(text.size() + text.size() / 8 + 2);
    result += '"';
    while (true) {
        const size_t plain = std::ranges::find_if(text, needsEscape) - text.begin();
        result += text.substr(0, plain);
        if (plain == text.size())
            break;
        if (!isControl(text[plain]))
            result += '\\';
        appendEscaped(result, text[plain]);
        text.remove_prefix(plain + 1);
    }
    result += '"';
    return result;
}

std::string quoteForShell(std::string_view text) {
    const auto isSafe = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("_-./=:,+").find(c) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, isSafe))
        return std::string(text);
    return "'" + replaceAll(text, "'", "'\\''") + "'";
}

bool isIdentifier(std::string_view text) {
    const auto isWordCharacter = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
    };
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
           std::ranges::all_of(text, isWordCharacter);
}

std::string countOf(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string formatSize(size_t bytes) {
    if (bytes < 1000)
        return countOf(bytes, "byte");
    auto size = static_cast<double>(bytes) / 1000;
    for (const char* unit : {"kB", "MB"}) {
        if (size < 1000)
            return fmt::format("{:.1f} {}", size, unit);
        size /= 1000;
    }
    return fmt::format("{:.1f} GB", size);
}

} // namespace fxsleuth
