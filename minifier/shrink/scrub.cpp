#include "minifier/shrink/scrub.h"

#include "core/support/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <pwd.h>
#include <unistd.h>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool isInName(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return std::isalnum(byte) != 0 || byte >= 0x80 || c == '_';
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

Renaming namesOfThisMachine() {
    Renaming names{{variable("USER"), "<user>"}, {variable("LOGNAME"), "<user>"}};
    std::array<char, 4096> buffer{};
    passwd entry{};
    passwd* found = nullptr;
    if (::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found) == 0 && found != nullptr)
        names.emplace(entry.pw_name, "<user>");
    if (::gethostname(buffer.data(), buffer.size() - 1) == 0)
        names.emplace(buffer.data(), "<host>");
    // These name nobody, and mean other things in a log.
    for (const char* common : {"", "root", "user", "localhost"})
        names.erase(common);
    return names;
}

bool startsPath(std::string_view text, size_t at) {
    if (text[at] != '/' || at + 1 == text.size() || (!isInName(text[at + 1]) && text[at + 1] != '.'))
        return false;
    const std::string_view before = text.substr(0, at);
    return at == 0 || before.ends_with("file://") ||
           std::string_view(" \t\n\"'`=:,;([{<@").find(before.back()) != kNone;
}

/// A quoted path may hold spaces.
size_t endOfPath(std::string_view text, size_t start) {
    if (start > 0 && (text[start - 1] == '"' || text[start - 1] == '\'')) {
        const size_t end = text.find_first_of(std::string{text[start - 1], '\n'}, start);
        if (end != kNone && text[end] != '\n')
            return end;
    }
    return std::min(text.find_first_of(" \t\r\n\"'`:,;)]}>", start), text.size());
}

std::string publicPartOf(std::string_view path) {
    for (const std::string_view library : {"/site-packages/", "/dist-packages/", "/lib/python3"}) {
        if (const size_t at = path.rfind(library); at != kNone)
            return "<path>" + std::string(path.substr(at));
    }
    return "<path>";
}

} // namespace

std::string replaceWords(std::string_view text, const Renaming& words) {
    std::set<size_t, std::greater<>> lengths;
    for (const auto& [word, replacement] : words)
        lengths.insert(word.size());
    lengths.erase(0);
    const auto splitsName = [&](size_t at) {
        return at > 0 && at < text.size() && isInName(text[at - 1]) && isInName(text[at]);
    };
    std::string result;
    for (size_t at = 0; at < text.size();) {
        const auto length = splitsName(at) ? lengths.end() : std::ranges::find_if(lengths, [&](size_t size) {
            return at + size <= text.size() && !splitsName(at + size) &&
                   words.contains(text.substr(at, size));
        });
        if (length == lengths.end()) {
            result += text[at++];
        } else {
            result += words.find(text.substr(at, *length))->second;
            at += *length;
        }
    }
    return result;
}

std::string withoutPaths(std::string_view text) {
    // The folders that we know may hold spaces, which would end an unquoted path.
    std::string plain(text);
    std::error_code ignored;
    for (const std::string& folder :
         {fs::current_path(ignored).string(), variable("TMPDIR"), variable("HOME")}) {
        if (folder.find(' ') != kNone)
            plain = replaceAll(plain, folder, "/folder");
    }
    std::string result;
    for (size_t at = 0; at < plain.size();) {
        if (startsPath(plain, at)) {
            const size_t end = endOfPath(plain, at);
            result += publicPartOf(std::string_view(plain).substr(at, end - at));
            at = end;
        } else {
            result += plain[at++];
        }
    }
    return replaceWords(result, namesOfThisMachine());
}

Failure scrubbed(Failure failure, const Renaming& words) {
    const auto scrub = [&](std::string& text) { text = replaceWords(withoutPaths(text), words); };
    scrub(failure.message);
    scrub(failure.log);
    std::ranges::for_each(failure.frames, scrub);
    return failure;
}

} // namespace fxsleuth::minifier
