#include "minifier/repro/python_text.h"

#include "core/graph/print.h"
#include "core/support/text.h"
#include "minifier/repro/shown_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fxsleuth::minifier {
namespace {

constexpr std::string_view kKeywords = "False None True and as assert async await break class continue def "
                                       "del elif else except finally for from global if import in is lambda "
                                       "nonlocal not or pass raise return try while with yield";

/// The last ", " before `end` that is outside any string literal.
size_t lastComma(std::string_view code, size_t end) {
    size_t comma = std::string::npos;
    bool isInString = false;
    for (size_t i = 0; i < end; ++i) {
        if (code[i] == '\\')
            ++i;
        else if (code[i] == '"')
            isInString = !isInString;
        else if (!isInString && code.substr(i).starts_with(", "))
            comma = i;
    }
    return comma;
}

} // namespace

void Imports::merge(const Imports& other) {
    standard.insert(other.standard.begin(), other.standard.end());
    packages.insert(other.packages.begin(), other.packages.end());
}

bool isPlainName(std::string_view name) {
    static const std::vector<std::string_view> keywords = split(kKeywords, ' ');
    return isIdentifier(name) && std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; }) &&
           std::ranges::find(keywords, name) == keywords.end();
}

std::string numberSource(double number) {
    return std::isfinite(number) ? formatArgument(number) : fmt::format("float(\"{}\")", number);
}

std::string stringSource(std::string_view text) {
    return quoteLiteral(asUtf8(text));
}

std::string pathSource(std::string_view bytes) {
    return asUtf8(quoteLiteral(bytes), [](unsigned char byte) { return fmt::format("\\udc{:02x}", byte); });
}

std::string tupleSource(const std::vector<std::string>& items) {
    return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

std::string keywordSource(std::string_view name, std::string_view value) {
    return isPlainName(name) ? fmt::format("{}={}", name, value)
                             : fmt::format("**{{{}: {}}}", stringSource(name), value);
}

std::string besideScript(std::string_view fileName, Imports& imports) {
    imports.standard.insert("from pathlib import Path");
    return fmt::format("Path(__file__).with_name({})", pathSource(fileName));
}

std::string wrapped(std::string_view statement, size_t indent, size_t hanging) {
    std::string text;
    for (size_t margin = indent;; margin = indent + hanging) {
        const size_t room = kLineWidth - std::min(margin, kLineWidth);
        const size_t comma = statement.size() > room ? lastComma(statement, room) : std::string::npos;
        text.append(margin, ' ');
        if (comma == std::string::npos)
            return text.append(statement) + '\n';
        text.append(statement.substr(0, comma + 1)) += '\n';
        statement.remove_prefix(comma + 2);
    }
}

std::string importsSource(const std::set<std::string>& statements) {
    std::string text;
    for (const std::string_view opening : {"import ", "from "}) {
        for (const std::string& statement : statements) {
            if (statement.starts_with(opening))
                text += statement + '\n';
        }
    }
    return text;
}

} // namespace fxsleuth::minifier
