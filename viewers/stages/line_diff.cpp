#include "viewers/stages/line_diff.h"

#include <span>

namespace fxsleuth::viewers {
namespace {

/// Beyond this many pairs of words, all between the common start and end of two lines is stressed.
constexpr size_t kMaxComparedPairs = 20'000;

using Words = std::span<const Word>;

/// Which lines of `after` keep their order: the longest rising run of their partners.
std::vector<bool> findAnchors(const std::vector<Statement>& after) {
    std::vector<int> ends;
    std::vector<int> previous(after.size(), kNoLine);
    for (int line = 0; line < std::ssize(after); ++line) {
        if (after[line].partner == kNoLine)
            continue;
        const auto place = std::ranges::lower_bound(ends, after[line].partner, {},
                                                    [&](int end) { return after[end].partner; });
        if (place != ends.begin())
            previous[line] = *std::prev(place);
        if (place == ends.end())
            ends.push_back(line);
        else
            *place = line;
    }
    std::vector<bool> isAnchor(after.size());
    for (int line = ends.empty() ? kNoLine : ends.back(); line != kNoLine; line = previous[line])
        isAnchor[line] = true;
    return isAnchor;
}

class WordComparison {
public:
    WordComparison(const Matching& matching, const std::vector<Line>& before, const std::vector<Line>& after)
        : m_matching(matching), m_before(before), m_after(after) {}

    /// Fills in the entry's change and what to stress.
    void compare(DiffEntry& entry) const {
        std::vector<Word> old = m_matching.before[entry.before].words;
        std::vector<Word> now = m_matching.after[entry.after].words;
        // One writer of stages names the arguments that another gives by position.
        const auto isLabel = [](const Word& word) { return word.role == Word::Role::Label; };
        if (std::ranges::count_if(old, isLabel) != std::ranges::count_if(now, isLabel)) {
            std::erase_if(old, isLabel);
            std::erase_if(now, isLabel);
        }
        Words a = old;
        Words b = now;
        for (; !a.empty() && !b.empty() && isSame(a.front(), b.front()); b = b.subspan(1))
            a = a.subspan(1);
        for (; !a.empty() && !b.empty() && isSame(a.back(), b.back()); b = b.first(b.size() - 1))
            a = a.first(a.size() - 1);
        if (a.empty() && b.empty())
            return;
        entry.change = Tint::Kind::Rewritten;
        const auto [isKeptInA, isKeptInB] = findCommonWords(a, b);
        entry.stressedBefore = spansOf(a, isKeptInA, m_before[entry.before].text);
        entry.stressedAfter = spansOf(b, isKeptInB, m_after[entry.after].text);
    }

private:
    bool isSame(const Word& old, const Word& now) const {
        if (old.role != now.role)
            return false;
        if (old.role != Word::Role::Use)
            return old.role == Word::Role::Definition || old.text == now.text;
        if (m_matching.before[old.producer].partner == now.producer)
            return old.result == now.result;
        return tookOver(old.producer, now.producer);
    }

    /// Whether a fusion or a decomposition now makes the value, or a constant has given way to its like. That
    /// is no change to those that read it.
    bool tookOver(int before, int after) const {
        const Statement& old = m_matching.before[before];
        const Statement& now = m_matching.after[after];
        if (old.partner != kNoLine && now.partner != kNoLine)
            return false;
        if (!old.isOperator || !now.isOperator)
            return old.form == now.form && !old.isUserInput;
        const std::vector<std::string>& origins = m_before[before].origins;
        return !origins.empty() && std::ranges::count(m_after[after].origins, origins.front()) > 0;
    }

    std::pair<std::vector<bool>, std::vector<bool>> findCommonWords(Words a, Words b) const {
        std::pair kept{std::vector<bool>(a.size()), std::vector<bool>(b.size())};
        if (a.size() * b.size() > kMaxComparedPairs)
            return kept;
        std::vector<int> table((a.size() + 1) * (b.size() + 1));
        const auto common = [&](size_t i, size_t j) -> int& { return table[i * (b.size() + 1) + j]; };
        for (size_t i = a.size(); i-- > 0;) {
            for (size_t j = b.size(); j-- > 0;) {
                common(i, j) = isSame(a[i], b[j]) ? common(i + 1, j + 1) + 1
                                                  : std::max(common(i + 1, j), common(i, j + 1));
            }
        }
        for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
            if (isSame(a[i], b[j]))
                kept.first[i++] = kept.second[j++] = true;
            else
                ++(common(i + 1, j) >= common(i, j + 1) ? i : j);
        }
        return kept;
    }

    static std::vector<Span> spansOf(Words words, const std::vector<bool>& isKept, std::string_view line) {
        std::vector<Span> spans;
        for (size_t i = 0; i < words.size(); ++i) {
            if (isKept[i])
                continue;
            const auto start = static_cast<size_t>(words[i].text.data() - line.data());
            if (i == 0 || isKept[i - 1])
                spans.push_back({.start = start});
            spans.back().end = start + words[i].text.size();
        }
        return spans;
    }

    const Matching& m_matching;
    const std::vector<Line>& m_before;
    const std::vector<Line>& m_after;
};

void countChanges(LineDiff& diff) {
    DiffCounts& counts = diff.counts;
    for (const DiffEntry& entry : diff.entries) {
        if (!entry.change)
            continue;
        ++(!entry.isOperator                     ? counts.otherLines
           : entry.change == Tint::Kind::Added   ? counts.added
           : entry.change == Tint::Kind::Removed ? counts.removed
                                                 : counts.rewritten);
    }
}

} // namespace

LineDiff diffLines(const std::vector<Line>& before, const std::vector<Line>& after) {
    const Matching matching = matchLines(before, after);
    const std::vector<bool> isAnchor = findAnchors(matching.after);
    const WordComparison words(matching, before, after);
    LineDiff diff;
    const auto addRemovedFrom = [&](int line) {
        for (; line < std::ssize(before); ++line) {
            const int partner = matching.before[line].partner;
            if (partner != kNoLine && isAnchor[partner])
                break;
            if (partner == kNoLine) {
                diff.entries.push_back({.before = line,
                                        .change = Tint::Kind::Removed,
                                        .isOperator = matching.before[line].isOperator});
            }
        }
    };
    addRemovedFrom(0);
    for (int line = 0; line < std::ssize(after); ++line) {
        const int partner = matching.after[line].partner;
        DiffEntry& entry = diff.entries.emplace_back(
            DiffEntry{.before = partner, .after = line, .isOperator = matching.after[line].isOperator});
        if (partner == kNoLine)
            entry.change = Tint::Kind::Added;
        else
            words.compare(entry);
        if (isAnchor[line])
            addRemovedFrom(partner + 1);
        else if (!entry.change && entry.isOperator)
            ++diff.counts.moved;
    }
    countChanges(diff);
    return diff;
}

} // namespace fxsleuth::viewers
