#include "viewers/stages/line_matching.h"

#include "viewers/stages/listing.h"

#include <cctype>
#include <list>
#include <ranges>

namespace fxsleuth::viewers {
namespace {

/// "conv2d", "convolution" and "CONV_2D" count as one operator where nothing fits better.
constexpr size_t kStemLength = 3;

/// Most hold one line, for which a deque would take a whole block.
using Queue = std::list<int>;

size_t mix(size_t seed, size_t value) {
    const size_t mixed = (seed ^ (value + 0x9e3779b97f4a7c15U + (seed << 6U))) * 0xff51afd7ed558ccdU;
    return mixed ^ (mixed >> 32U);
}

size_t hashOf(std::string_view text) {
    return std::hash<std::string_view>()(text);
}

/// The values in sight. A body is indented, and its names end with it.
class Scope {
public:
    struct Definition {
        int line = kNoLine;
        int result = 0;
    };

    void enterLine(size_t indent) {
        for (; !m_order.empty() && m_order.back().second > indent; m_order.pop_back())
            m_byName[m_order.back().first].pop_back();
    }
    void define(std::string_view name, size_t indent, Definition definition) {
        m_byName[name].push_back(definition);
        m_order.emplace_back(name, indent);
    }
    Definition find(std::string_view name) const {
        const auto found = m_byName.find(name);
        return found == m_byName.end() || found->second.empty() ? Definition() : found->second.back();
    }

private:
    std::unordered_map<std::string_view, std::vector<Definition>> m_byName;
    std::vector<std::pair<std::string_view, size_t>> m_order;
};

std::string plainOperatorName(std::string_view word) {
    std::string name;
    for (const unsigned char c : shortOperatorName(word)) {
        if (std::isalnum(c) != 0)
            name += static_cast<char>(std::tolower(c));
    }
    return name;
}

/// How much of the text says which kind of weight it is. An external converter's stages do not keep that.
size_t weightKindLength(std::string_view text) {
    for (const std::string_view kind : {"parameter", "buffer", "non-persistent buffer", "constant tensor"}) {
        if (text.starts_with(kind) && (text.size() == kind.size() || text[kind.size()] == ' '))
            return kind.size();
    }
    return 0;
}

Statement parseLine(std::string_view text, const Scope& scope) {
    Statement statement;
    const size_t equals = text.starts_with('%') || text.starts_with("_,") ? text.find(" = ") : text.npos;
    const size_t callStart = equals == text.npos ? 0 : equals + 3;
    const size_t callEnd = callStart + weightKindLength(text.substr(callStart));
    for (const Token& token : tokenize(text)) {
        const auto start = static_cast<size_t>(token.text.data() - text.data());
        const std::string_view rest = text.substr(start + token.text.size());
        if (token.text == " " || (start >= callStart && start < callEnd))
            continue;
        Word word{.text = token.text};
        if (token.text.starts_with('%')) {
            if (start < callStart || rest.starts_with(':') || rest.starts_with(" = ")) {
                word.role = Word::Role::Definition;
            } else if (const auto [line, result] = scope.find(token.text); line != kNoLine) {
                word = {Word::Role::Use, token.text, line, result};
                statement.producers.push_back(line);
            }
        } else if (token.text == "=" && start > 0 && text[start - 1] != ' ') {
            statement.words.back().role = word.role = Word::Role::Label;
        } else if (start == callStart) {
            statement.op = plainOperatorName(token.text);
            statement.isOperator = token.kind == Token::Kind::Operator;
        }
        statement.words.push_back(word);
    }
    statement.isOperator |= callStart > 0 && !statement.producers.empty();
    return statement;
}

std::vector<Statement> parse(const std::vector<Line>& lines) {
    std::vector<Statement> statements;
    statements.reserve(lines.size());
    Scope scope;
    size_t userInputs = 0;
    for (const Line& line : lines) {
        const size_t indent = std::min(line.text.find_first_not_of(' '), line.text.size());
        if (indent < line.text.size())
            scope.enterLine(indent);
        Statement statement = parseLine(std::string_view(line.text).substr(indent), scope);
        int results = 0;
        for (const Word& word : statement.words) {
            if (word.role == Word::Role::Definition)
                scope.define(word.text, indent, {static_cast<int>(statements.size()), results++});
            if (word.role != Word::Role::Label)
                statement.form = mix(statement.form, word.role == Word::Role::Text ? hashOf(word.text) : 1);
        }
        for (const std::string& origin : line.origins)
            statement.origins += hashOf(origin);
        statement.isUserInput = indent == 0 && line.text.ends_with(" = user input");
        // A constant has the origins of its readers, which say nothing about itself.
        statement.ancestry = mix(statement.form, statement.isUserInput         ? ++userInputs
                                                 : statement.producers.empty() ? 0
                                                                               : statement.origins);
        for (const int producer : statement.producers)
            statement.ancestry = mix(statement.ancestry, statements[producer].ancestry);
        statements.push_back(std::move(statement));
    }
    return statements;
}

/// Each step pairs some of the lines that are still single, and the surest steps come first.
class Matcher {
public:
    Matcher(const std::vector<Line>& before, const std::vector<Line>& after)
        : m_beforeLines(before), m_afterLines(after), m_before(parse(before)), m_after(parse(after)) {}

    Matching run() && {
        pairEqualLines();
        pairRewrittenLines();
        return {std::move(m_before), std::move(m_after)};
    }

private:
    using Keys = std::vector<size_t>;
    using KeysOf = std::function<Keys(const Statement&, const Line&)>;
    using Fits = std::function<bool(int before, int after)>;
    enum class Ties { InOrder, LeftSingle };

    static Keys keyIf(bool applies, size_t key) { return applies ? Keys{key} : Keys(); }

    void pairEqualLines() {
        const auto formAndOrigins = [](const Statement& s, const Line&) {
            return keyIf(s.origins != 0, mix(s.form, s.origins));
        };
        const auto form = [](const Statement& s, const Line&) { return Keys{s.form}; };
        const Fits hasSameForm = [&](int before, int after) {
            return m_before[before].form == m_after[after].form;
        };
        pairBy([](const Statement& s, const Line&) { return keyIf(s.isUserInput, s.form); });
        // Constants that look alike wait for their readers to tell them apart.
        pairBy([](const Statement& s, const Line&) { return keyIf(!s.producers.empty(), s.ancestry); });
        pairBy(formAndOrigins, Ties::LeftSingle);
        pairReaders();
        pairProducers(hasSameForm);
        pairBy(formAndOrigins);
        pairProducers(hasSameForm);
        pairBy([](const Statement& s, const Line& line) { return eachOrigin(s, line, s.form); });
        pairBy([&](const Statement& s, const Line& line) { return s.origins == 0 ? form(s, line) : Keys(); },
               Ties::LeftSingle);
    }

    void pairRewrittenLines() {
        for (const size_t length : {std::string::npos, kStemLength}) {
            pairBy([&](const Statement& s, const Line& line) {
                return eachOrigin(s, line, hashOf(std::string_view(s.op).substr(0, length)));
            });
        }
        pairProducers([&](int before, int after) {
            const Statement& old = m_before[before];
            const Statement& now = m_after[after];
            if (old.producers.empty() || now.producers.empty())
                return old.producers.empty() == now.producers.empty();
            return old.origins == now.origins ? old.origins != 0 || old.op == now.op
                                              : (old.origins == 0 || now.origins == 0) && old.op == now.op;
        });
        pairBy([](const Statement& s, const Line& line) { return eachOrigin(s, line, 0); });
        pairBy([](const Statement& s, const Line&) {
            return keyIf(s.origins == 0 || s.producers.empty(), s.form);
        });
        pairProducers([&](int before, int after) {
            return m_before[before].producers.empty() && m_after[after].producers.empty();
        });
        pairBy([](const Statement& s,
                  const Line&) { return keyIf(s.origins == 0 && !s.op.empty(), hashOf(s.op)); },
               Ties::LeftSingle);
    }

    static Keys eachOrigin(const Statement& statement, const Line& line, size_t key) {
        Keys keys;
        if (!statement.producers.empty()) {
            for (const std::string& origin : line.origins)
                keys.push_back(mix(key, hashOf(origin)));
        }
        return keys;
    }

    void pair(int before, int after) {
        m_before[before].partner = after;
        m_after[after].partner = before;
    }

    /// With the first of `candidates` that is still single.
    void pairWithFirst(Queue& candidates, int after) {
        while (!candidates.empty() && m_before[candidates.front()].partner != kNoLine)
            candidates.pop_front();
        if (!candidates.empty() && m_after[after].partner == kNoLine)
            pair(candidates.front(), after);
    }

    static auto singles(const std::vector<Statement>& statements) {
        return std::views::iota(0, static_cast<int>(statements.size())) |
               std::views::filter([&statements](int line) { return statements[line].partner == kNoLine; });
    }

    void pairBy(const KeysOf& keysOf, Ties ties = Ties::InOrder) {
        std::unordered_map<size_t, Queue> candidates;
        for (const int line : singles(m_before)) {
            for (const size_t key : keysOf(m_before[line], m_beforeLines[line]))
                candidates[key].push_back(line);
        }
        std::vector<std::pair<int, size_t>> wishes;
        std::unordered_map<size_t, int> demand;
        for (const int line : singles(m_after)) {
            for (const size_t key : keysOf(m_after[line], m_afterLines[line])) {
                wishes.emplace_back(line, key);
                ++demand[key];
            }
        }
        for (const auto& [line, key] : wishes) {
            const auto found = candidates.find(key);
            if (found != candidates.end() &&
                (ties == Ties::InOrder || (found->second.size() == 1 && demand[key] == 1)))
                pairWithFirst(found->second, line);
        }
    }

    /// Lines that do the same to values that are paired already. One pair leads to the next.
    void pairReaders() {
        const auto keyOf = [](const std::vector<Statement>& all, int line, bool isBefore) {
            size_t key = all[line].form;
            for (const int producer : all[line].producers) {
                const Statement& source = all[producer];
                key = mix(key, source.producers.empty()
                                   ? source.ancestry
                                   : static_cast<size_t>(isBefore ? producer : source.partner));
            }
            return key;
        };
        std::unordered_map<size_t, Queue> candidates;
        for (const int line : singles(m_before)) {
            if (!m_before[line].producers.empty())
                candidates[keyOf(m_before, line, true)].push_back(line);
        }
        for (const int line : singles(m_after)) {
            if (const auto found = candidates.find(keyOf(m_after, line, false)); found != candidates.end())
                pairWithFirst(found->second, line);
        }
    }

    /// Lines that feed the same operand of a pair.
    void pairProducers(const Fits& fits) {
        for (const Statement& now : std::views::reverse(m_after)) {
            if (now.partner == kNoLine)
                continue;
            const Statement& old = m_before[now.partner];
            for (size_t i = 0; i < std::min(old.producers.size(), now.producers.size()); ++i) {
                const int before = old.producers[i];
                const int after = now.producers[i];
                if (m_before[before].partner == kNoLine && m_after[after].partner == kNoLine &&
                    fits(before, after))
                    pair(before, after);
            }
        }
    }

    const std::vector<Line>& m_beforeLines;
    const std::vector<Line>& m_afterLines;
    std::vector<Statement> m_before;
    std::vector<Statement> m_after;
};

} // namespace

Matching matchLines(const std::vector<Line>& before, const std::vector<Line>& after) {
    return Matcher(before, after).run();
}

} // namespace fxsleuth::viewers
