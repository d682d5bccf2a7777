#pragma once

#include "minifier/predicates/predicate.h"

#include <deque>
#include <unordered_map>

namespace fxsleuth::minifier {

/// Answers by candidate, within limits. Logs go first, since they decide nothing; a verdict that goes costs
/// only a repeated trial.
class VerdictCache {
public:
    static constexpr size_t kMostBytes = 8'000'000;
    static constexpr size_t kMostLogBytes = 1'000'000;
    static constexpr size_t kLongestLog = 64'000;

    struct Entry {
        std::string key;
        Answer answer;
    };

    VerdictCache() = default;
    VerdictCache(VerdictCache&&) noexcept = default;
    VerdictCache& operator=(VerdictCache&&) noexcept = default;

    /// With no more than the start and the end of a long log.
    static Failure abridged(const Failure& failure);

    /// Null if there is none. It lasts until the next change.
    const Answer* find(const std::string& key) const;
    /// Returns what is kept of it, which lasts until the next change.
    const Answer& add(const std::string& key, const Answer& answer);
    /// The oldest first.
    const std::deque<Entry>& entries() const { return m_entries; }

private:
    void dropOldestLog();
    void dropOldest();

    std::deque<Entry> m_entries;
    std::unordered_map<std::string_view, const Answer*> m_byKey;
    size_t m_bytes = 0;
    size_t m_logBytes = 0;
    /// So many of the oldest entries have lost their logs.
    size_t m_withoutLogs = 0;
};

} // namespace fxsleuth::minifier
