#include "minifier/repro/shown_text.h"

#include "minifier/shrink/scrub.h"

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

/// The length of the UTF-8 character that `text` starts with, or 0.
size_t characterLength(std::string_view text) {
    const auto byteAt = [&](size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
    const int lead = byteAt(0);
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    // These bounds keep out overlong forms, surrogates and what lies beyond U+10FFFF.
    const int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; ++i) {
        if ((byteAt(i) & 0xc0) != 0x80)
            return 0;
    }
    return byteAt(1) >= low && byteAt(1) <= high ? length : 0;
}

/// Drops what comes before `mark` in each absolute path that has it, and `dropped` characters of the mark.
std::string withoutPrefixes(std::string_view text, std::string_view mark, size_t dropped) {
    std::string result;
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark)) {
        const size_t start = text.substr(0, at).find_last_of(" \t\n\"'`=([") + 1;
        const size_t end = at + mark.size();
        result += text.substr(0, text[start] == '/' ? start : at + dropped);
        result += mark.substr(dropped);
        text.remove_prefix(end);
    }
    return result.append(text);
}

} // namespace

std::string asUtf8(std::string_view text, const std::function<std::string(unsigned char)>& replace) {
    std::string result;
    while (!text.empty()) {
        const size_t length = characterLength(text);
        if (length > 0)
            result += text.substr(0, length);
        else
            result += replace ? replace(text[0]) : "\uFFFD";
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

std::string withoutColours(std::string_view text) {
    std::string result;
    for (size_t at = text.find("\x1b["); at != std::string_view::npos; at = text.find("\x1b[")) {
        const size_t end = text.find_first_not_of("0123456789;", at + 2);
        result += text.substr(0, at);
        text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
    }
    return result.append(text);
}

std::string withShortPaths(std::string_view text, bool anonymizes) {
    if (anonymizes)
        return withoutPaths(text);
    constexpr std::string_view kPackages = "-packages/";
    constexpr std::string_view kLibrary = "/lib/";
    return withoutPrefixes(withoutPrefixes(text, kPackages, kPackages.size()), "/lib/python3.",
                           kLibrary.size());
}

} // namespace fxsleuth::minifier
