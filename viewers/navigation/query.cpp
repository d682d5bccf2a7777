#include "viewers/navigation/query.h"

#include "core/graph/print.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <array>

namespace fxsleuth::viewers {
namespace {

using Field = Term::Field;

constexpr auto kFields = std::to_array<std::pair<std::string_view, Field>>({{"name", Field::Name},
                                                                            {"op", Field::Operator},
                                                                            {"module", Field::Module},
                                                                            {"source", Field::Source},
                                                                            {"shape", Field::Shape},
                                                                            {"dtype", Field::DType}});
constexpr auto kDTypeAliases = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"half", "f16"}, {"double", "f64"}, {"long", "i64"}, {"fp16", "f16"}, {"fp32", "f32"}, {"fp64", "f64"}});
constexpr std::string_view kAnyAxes = "...";
/// The flag ends the options, so that a pattern cannot raise the limit again.
constexpr std::string_view kPatternPrefix = "(*LIMIT_MATCH=100000)(?i)";
/// The limit holds for each position at which a match is tried.
constexpr size_t kMaxSubjectLength = 2000;

char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

std::string lowered(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

std::string withoutSpaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

/// Takes text between two delimiters, the second of which may not have been typed yet.
std::string takeDelimited(std::string_view& text) {
    const char delimiter = text.front();
    size_t end = 1;
    while (end < text.size() && text[end] != delimiter)
        end += delimiter == '/' && text[end] == '\\' ? 2 : 1;
    std::string inside(text.substr(1, end - 1));
    text.remove_prefix(std::min(end + 1, text.size()));
    return inside;
}

/// Spaces between brackets do not end a word, so that a type can be pasted as it is printed.
std::string takeWord(std::string_view& text) {
    size_t end = 0;
    for (int depth = 0; end < text.size() && (text[end] != ' ' || depth > 0); ++end)
        depth += text[end] == '[' ? 1 : text[end] == ']' ? -1 : 0;
    std::string word(text.substr(0, end));
    text.remove_prefix(end);
    return word;
}

/// Splits at commas outside parentheses, since a symbolic size can be `max(1, s0)`.
std::vector<std::string> splitSizes(std::string_view text) {
    std::vector<std::string> sizes(text.empty() ? 0 : 1);
    int depth = 0;
    for (const char c : text) {
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        if (c == ',' && depth == 0)
            sizes.emplace_back();
        else if (c != ' ')
            sizes.back() += lower(c);
    }
    return sizes;
}

/// A dynamic axis goes by its symbol, and by its size for the example inputs.
bool matchesShape(const std::vector<std::string>& pattern, const ValueType& type) {
    const std::string text = formatType(type);
    const size_t first = text.find('[') + 1;
    const std::vector<std::string> printed = splitSizes(text.substr(first, text.size() - first - 1));
    const size_t rank = type.shape.size();
    // For each number of leading axes, whether the pattern so far can stand for just those.
    std::vector<bool> covers(rank + 1);
    covers[0] = true;
    for (const std::string& size : pattern) {
        std::vector<bool> next(rank + 1);
        next[0] = covers[0] && size == kAnyAxes;
        for (size_t axis = 0; axis < rank; ++axis) {
            const bool fits = size == "*" || size == std::to_string(type.shape[axis]) ||
                              (axis < printed.size() && size == printed[axis]);
            next[axis + 1] = size == kAnyAxes ? next[axis] || covers[axis + 1] : covers[axis] && fits;
        }
        covers = std::move(next);
    }
    return covers[rank];
}

} // namespace

Term Term::take(std::string_view& text) {
    Term term;
    term.m_isNegated = text.starts_with('-');
    text.remove_prefix(term.m_isNegated ? 1 : 0);
    if (const size_t end = text.find_first_of(":= "); end != std::string_view::npos && text[end] != ' ') {
        const std::string key = lowered(text.substr(0, end));
        for (const auto& [name, field] : kFields) {
            if (name != key)
                continue;
            term.m_field = field;
            term.m_isExact = text[end] == '=';
            text = trim(text.substr(end + 1));
        }
    }
    const bool isPattern = text.starts_with('/');
    term.m_text = isPattern || text.starts_with('"') ? takeDelimited(text) : takeWord(text);
    if (term.isEmpty())
        return term;
    if (isPattern) {
        term.compilePattern();
        return term;
    }
    term.m_text = lowered(term.m_text);
    if (term.m_field == Field::Shape)
        term.readShape();
    else if (term.m_field == Field::DType)
        term.readDTypes();
    return term;
}

void Term::compilePattern() {
    m_pattern.emplace(QString::fromStdString(std::string(kPatternPrefix) + m_text));
    if (!m_pattern->isValid()) {
        throw Error(
            "/{}/ is not a regular expression: {}. Put a \\ before a character that stands for itself.",
            m_text, m_pattern->errorString().toStdString());
    }
}

void Term::readShape() {
    std::string text = replaceAll(replaceAll(m_text, "×", ","), "…", kAnyAxes);
    if (text.find_first_not_of("0123456789x*?.") == std::string::npos)
        text = replaceAll(text, "x", ",");
    std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
    m_sizes = splitSizes(text);
    // A comma or some dots at the end are on their way to more.
    if (!m_sizes.empty() && kAnyAxes.starts_with(m_sizes.back()))
        m_sizes.back() = kAnyAxes;
    if (std::ranges::any_of(m_sizes, &std::string::empty))
        throw Error("A size is missing from shape:{}. Write * for any size, and ... for any axes.", m_text);
}

void Term::readDTypes() {
    std::string name = replaceAll(m_text, "torch.", "");
    for (const auto& [alias, shortName] : kDTypeAliases)
        name = alias == name ? shortName : name;
    for (const DTypeInfo& info : allDTypes()) {
        if (info.name == name || info.shortName == name) {
            m_dtypes = {info.dtype};
            return;
        }
        if (info.name.starts_with(name) || info.shortName.starts_with(name))
            m_dtypes.push_back(info.dtype);
    }
    if (m_dtypes.empty())
        throw Error("No dtype is called {}. Try f32, f16, bf16, i8, i64, bool, or float for all floats.",
                    m_text);
}

bool Term::matches(std::string_view text) const {
    if (m_pattern) {
        const QRegularExpressionMatch match =
            m_pattern->match(QString::fromUtf8(text.substr(0, kMaxSubjectLength)));
        if (!match.isValid())
            throw Error("/{}/ backtracks too much. Avoid a repeat inside a repeat.", m_text);
        return match.hasMatch();
    }
    if (m_isExact)
        return std::ranges::equal(text, m_text, {}, lower);
    // The module layers.1 is not layers.12.
    const bool endsInIndex = m_field == Field::Module && isDigit(m_text.back());
    for (auto from = text.begin();;) {
        const auto found = std::ranges::search(std::ranges::subrange(from, text.end()), m_text, {}, lower);
        if (found.empty())
            return false;
        if (!endsInIndex || found.end() == text.end() || !isDigit(*found.end()))
            return true;
        from = found.begin() + 1;
    }
}

bool Term::matches(const ValueType& type) const {
    if (m_field == Field::Any) {
        const std::string text = formatType(type);
        return matches(text) || matches(withoutSpaces(text));
    }
    if (!type.isTensor())
        return false;
    if (m_field == Field::Shape) {
        const std::string text = m_pattern ? withoutSpaces(formatType(type)) : "";
        return m_pattern ? matches(text.substr(text.find('['))) : matchesShape(m_sizes, type);
    }
    if (m_pattern)
        return matches(infoOf(type.dtype).name) || matches(infoOf(type.dtype).shortName);
    return std::ranges::find(m_dtypes, type.dtype) != m_dtypes.end();
}

Query parseQuery(std::string_view text) {
    Query query;
    while (!(text = trim(text)).empty()) {
        if (Term term = Term::take(text); !term.isEmpty())
            query.push_back(std::move(term));
    }
    return query;
}

} // namespace fxsleuth::viewers
