#include "core/support/text.h"
#include "minifier/predicates/forwarding_predicate.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace fxsleuth::minifier {
namespace {

/// PCRE2 keeps its backtracking on the heap. std::regex recurses, and a long log overflows the stack.
class Pattern {
public:
    explicit Pattern(std::string source) : m_source(std::move(source)) {
        int error = 0;
        PCRE2_SIZE offset = 0;
        // A log need not be UTF-8.
        m_code.reset(pcre2_compile(unitsOf(m_source), m_source.size(),
                                   PCRE2_MULTILINE | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset,
                                   nullptr));
        if (!m_code) {
            throw Error(
                "--match {} is not a regular expression: {} at offset {}; put a \\ before a character "
                "that should stand for itself",
                quoted(), describe(error), offset);
        }
    }

    std::string quoted() const { return quoteForShell(printable(m_source)); }

    bool occursIn(const std::string& text) const {
        const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
            pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
        if (!data)
            throw std::bad_alloc();
        const int result = pcre2_match(m_code.get(), unitsOf(text), text.size(), 0, 0, data.get(), nullptr);
        if (result < 0 && result != PCRE2_ERROR_NOMATCH)
            throw Error("--match {} cannot be decided ({}); use a simpler one", quoted(), describe(result));
        return result >= 0;
    }

private:
    static PCRE2_SPTR unitsOf(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.c_str()); }

    static std::string describe(int error) {
        std::array<PCRE2_UCHAR, 256> text{};
        pcre2_get_error_message(error, text.data(), text.size());
        return reinterpret_cast<const char*>(text.data());
    }

    std::string m_source;
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> m_code{nullptr, pcre2_code_free};
};

class MatchPredicate : public ForwardingPredicate {
public:
    MatchPredicate(std::unique_ptr<Predicate> inner, const std::string& pattern)
        : ForwardingPredicate(std::move(inner)), m_pattern(pattern) {}

    Answer test(const Model& model, const Question& question, const Limits& limits) override {
        Answer answer = inner().test(model, question, limits);
        if (answer.failure && answer.isWanted)
            answer.isWanted = matches(*answer.failure);
        return answer;
    }

    std::string explainAbsence(const Answer& answer) const override {
        if (!answer.failure || matches(*answer.failure))
            return ForwardingPredicate::explainAbsence(answer);
        return fmt::format("{}: the model fails, but neither the message nor the log matches {}: {}", judge(),
                           m_pattern.quoted(), printable(firstLine(answer.failure->message)));
    }

private:
    bool matches(const Failure& failure) const {
        return m_pattern.occursIn(failure.message) || m_pattern.occursIn(failure.log);
    }

    Pattern m_pattern;
};

} // namespace

std::unique_ptr<Predicate> makeMatchPredicate(std::unique_ptr<Predicate> inner, const std::string& pattern) {
    return std::make_unique<MatchPredicate>(std::move(inner), pattern);
}

} // namespace fxsleuth::minifier
