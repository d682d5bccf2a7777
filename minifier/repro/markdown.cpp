#include "minifier/repro/markdown.h"

#include "core/support/text.h"
#include "minifier/repro/shown_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace fxsleuth::minifier::markdown {
namespace {

constexpr size_t kMaxExcerptLines = 70;
constexpr size_t kMaxExcerptLineLength = 1000;
constexpr size_t kMaxExcerptLength = 14'000;

/// A run of backticks that nothing in `text` can close.
std::string fenceFor(std::string_view text, size_t shortest) {
    std::string fence(shortest, '`');
    while (text.find(fence) != std::string_view::npos)
        fence += '`';
    return fence;
}

bool isAlphanumeric(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::string escaped(std::string_view text) {
    std::string result;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const char next = i + 1 < text.size() ? text[i + 1] : ' ';
        const bool isInWord = i > 0 && isAlphanumeric(text[i - 1]) && isAlphanumeric(next);
        const bool isMarkup = std::string_view("\\`*<>&~$#|").find(c) != std::string_view::npos ||
                              (c == '_' && !isInWord) || (c == ']' && (next == '(' || next == ':'));
        result += isMarkup ? std::string{'\\', c} : std::string(1, c);
        if (c == '@')
            result += "&#8203;"; // Or the tracker would notify whoever has that name.
    }
    return result;
}

} // namespace

std::string code(std::string_view text) {
    const std::string fence = fenceFor(text, 1);
    return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || text.empty() ? " " : "",
                       asUtf8(printable(text)));
}

std::string sentence(std::string_view text) {
    const std::string line = asUtf8(printable(trim(text)));
    const bool quotesNames = std::ranges::count(line, '`') % 2 == 0 && line.find("``") == std::string::npos;
    const auto parts = quotesNames ? split(line, '`') : std::vector<std::string_view>{line};
    std::string result;
    for (size_t i = 0; i < parts.size(); ++i)
        result += i % 2 == 1 ? code(parts[i]) : escaped(parts[i]);
    const std::string_view firstWord = std::string_view(result).substr(0, result.find(' '));
    if (!result.empty() && std::ranges::all_of(firstWord, [](unsigned char c) { return std::islower(c); }))
        result[0] = static_cast<char>(std::toupper(result[0]));
    return result.ends_with('.') || result.ends_with(':') ? result : result + '.';
}

std::string bullets(const std::vector<std::string>& sentences) {
    std::string text;
    for (const std::string& each : sentences)
        text += fmt::format("- {}\n", sentence(each));
    return text;
}

std::string block(std::string_view text, std::string_view language) {
    std::string body;
    for (const std::string_view line : split(text, '\n'))
        body += asUtf8(printable(replaceAll(replaceAll(line, "\t", "    "), "\r", ""))) + '\n';
    return fmt::format("{0}{1}\n{2}{0}\n", fenceFor(body, 3), language, body);
}

std::string excerpt(std::string_view text) {
    const std::string plain = withoutColours(text);
    const std::vector<std::string_view> lines = split(trim(plain), '\n');
    std::string head;
    std::string tail;
    size_t first = 0;
    size_t last = lines.size();
    for (size_t taken = 0;
         first < last && taken < kMaxExcerptLines && head.size() + tail.size() < kMaxExcerptLength; ++taken) {
        const bool isFromEnd = taken % 2 == 0;
        const std::string_view line = lines[isFromEnd ? --last : first++];
        const std::string shown = fmt::format("{}{}\n", line.substr(0, kMaxExcerptLineLength),
                                              line.size() > kMaxExcerptLineLength ? " ..." : "");
        (isFromEnd ? tail : head).insert(isFromEnd ? 0 : head.size(), shown);
    }
    if (first < last)
        head += fmt::format("... {} left out ...\n", countOf(last - first, "line"));
    return block(head + tail, "text");
}

} // namespace fxsleuth::minifier::markdown
