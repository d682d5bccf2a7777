#include "core/graph/expression.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace fxsleuth {
namespace {

// Each bounds the depth of the tree, and so the stack of whatever walks it.
constexpr int kMaxDepth = 200;
constexpr int kMaxOperators = 200;

struct Infix {
    std::string_view token;
    std::string_view function;
    int precedence;
};

// With Python's precedence; a token comes before any shorter one that it starts with.
constexpr auto kInfixes = std::to_array<Infix>({
    {"**", "Pow", 7},
    {"//", "FloorDiv", 5},
    {"*", "Mul", 5},
    {"/", "Mul", 5},
    {"%", "Mod", 5},
    {"+", "Add", 4},
    {"-", "Add", 4},
    {"&", "And", 3},
    {"|", "Or", 2},
    {">=", "GreaterThan", 1},
    {"<=", "LessThan", 1},
    {">", "StrictGreaterThan", 1},
    {"<", "StrictLessThan", 1},
});
constexpr int kUnaryPrecedence = 6;

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

Expression negated(Expression value) {
    if (value.kind == Expression::Kind::Number && isDigit(value.name[0]))
        return {.name = "-" + value.name};
    return Expression::call("Mul", {Expression::integer(-1), std::move(value)});
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_rest(text) {}

    Expression parseAll() {
        Expression result = parseAbove(0);
        if (!trim(m_rest).empty())
            fail();
        return result;
    }

private:
    [[noreturn]] void fail() const {
        throw Error("a symbolic size is not an expression that fxsleuth knows, at {}",
                    quoteLiteral(m_rest.substr(0, 20)));
    }

    bool startsWith(std::string_view token) {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(' '), m_rest.size()));
        return m_rest.starts_with(token);
    }

    bool accept(std::string_view token) {
        const bool found = startsWith(token);
        m_rest.remove_prefix(found ? token.size() : 0);
        return found;
    }

    void expect(std::string_view token) {
        if (!accept(token))
            fail();
    }

    std::string takeWhile(bool (*belongs)(char)) {
        const size_t length = std::ranges::find_if_not(m_rest, belongs) - m_rest.begin();
        if (length == 0)
            fail();
        std::string taken(m_rest.substr(0, length));
        m_rest.remove_prefix(length);
        return taken;
    }

    std::string takeWord() {
        if (startsWith("_") || m_rest.empty() || isDigit(m_rest[0]))
            fail();
        return takeWhile(isWordCharacter);
    }

    Expression takeNumber() {
        std::string text = accept("-") ? "-" : "";
        text += takeWhile(isDigit);
        if (accept("."))
            text += "." + takeWhile(isDigit);
        if (accept("e")) {
            text += accept("-") ? "e-" : "e";
            accept("+");
            text += takeWhile(isDigit);
        }
        return {.name = text};
    }

    /// The rest of `Symbol('s0', positive=True)`.
    Expression parseSymbol() {
        expect("'");
        Expression symbol{.kind = Expression::Kind::Symbol, .name = takeWord()};
        expect("'");
        while (accept(",")) {
            const std::string property = takeWord();
            expect("=");
            const bool holds = accept("True");
            if (!holds)
                expect("False");
            symbol.assumptions.push_back(property + (holds ? "=True" : "=False"));
        }
        return symbol;
    }

    /// The rest of `Float('0.5', precision=53)`.
    Expression parseFloat() {
        expect("'");
        Expression number = takeNumber();
        expect("'");
        if (accept(",")) {
            expect("precision=");
            takeNumber();
        }
        return number;
    }

    Expression parseCall(const std::string& name) {
        if (name == "Symbol")
            return parseSymbol();
        if (name == "Float")
            return parseFloat();
        if (name == "Integer")
            return takeNumber();
        std::vector<Expression> arguments;
        do
            arguments.push_back(parseAbove(0));
        while (accept(","));
        return Expression::call(name, std::move(arguments));
    }

    Expression parseOperand() {
        if (accept("-"))
            return negated(parseAbove(kUnaryPrecedence));
        if (accept("~"))
            return Expression::call("Not", {parseAbove(kUnaryPrecedence)});
        if (!m_rest.empty() && isDigit(m_rest[0]))
            return takeNumber();
        const std::string word = startsWith("(") ? "" : takeWord();
        if (accept("(")) {
            Expression inner = word.empty() ? parseAbove(0) : parseCall(word);
            expect(")");
            return inner;
        }
        if (word == "True" || word == "False")
            return {.name = word == "True" ? "true" : "false"};
        if (word == "true" || word == "false" || word == "oo" || word == "int_oo")
            return {.name = word};
        // torch 2.5 wrote bare names: s for the size of an input, u for an integer that depends on data.
        if (word.starts_with('s'))
            return Expression::size(word);
        return {.kind = Expression::Kind::Symbol,
                .name = word,
                .assumptions = {word.starts_with('u') ? "integer=True" : "real=True"}};
    }

    /// Parses up to the first operator that binds no tighter than `precedence`.
    Expression parseAbove(int precedence) {
        if (++m_depth > kMaxDepth)
            throw Error("a symbolic size is nested more than {} deep", kMaxDepth);
        Expression left = parseOperand();
        for (;;) {
            const auto* infix =
                std::ranges::find_if(kInfixes, [&](const Infix& item) { return startsWith(item.token); });
            if (infix == kInfixes.end() || infix->precedence <= precedence)
                break;
            if (++m_operators > kMaxOperators)
                throw Error("a symbolic size has more than {} operators", kMaxOperators);
            expect(infix->token);
            Expression right = parseAbove(infix->token == "**" ? kUnaryPrecedence : infix->precedence);
            if (infix->token == "-")
                right = negated(std::move(right));
            if (infix->token == "/")
                right = Expression::call("Pow", {std::move(right), Expression::integer(-1)});
            std::vector<Expression> operands;
            operands.push_back(std::move(left));
            operands.push_back(std::move(right));
            left = Expression::call(std::string(infix->function), std::move(operands));
        }
        --m_depth;
        return left;
    }

    std::string_view m_rest;
    int m_depth = 0;
    int m_operators = 0;
};

} // namespace

Expression Expression::parse(std::string_view text) {
    return Parser(text).parseAll();
}

} // namespace fxsleuth
