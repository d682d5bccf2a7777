#include "minifier/trials/verdict_cache.h"

namespace fxsleuth::minifier {
namespace {

size_t bytesWithoutLog(const VerdictCache::Entry& entry) {
    size_t bytes = sizeof(entry) + entry.key.size();
    if (const std::optional<Failure>& failure = entry.answer.failure) {
        bytes += failure->message.size();
        for (const std::vector<std::string>* texts : {&failure->nodes, &failure->frames}) {
            for (const std::string& text : *texts)
                bytes += sizeof(std::string) + text.size();
        }
    }
    return bytes;
}

} // namespace

Failure VerdictCache::abridged(const Failure& failure) {
    constexpr std::string_view kGap = "\n[the middle is left out]\n";
    Failure result = failure;
    if (result.log.size() > kLongestLog) {
        result.log.replace(kLongestLog / 2, result.log.size() - kLongestLog + kGap.size(), kGap);
        result.log.shrink_to_fit();
    }
    return result;
}

const Answer* VerdictCache::find(const std::string& key) const {
    const auto found = m_byKey.find(key);
    return found == m_byKey.end() ? nullptr : found->second;
}

const Answer& VerdictCache::add(const std::string& key, const Answer& answer) {
    if (const Answer* known = find(key))
        return *known;
    Entry& entry = m_entries.emplace_back(
        Entry{.key = key, .answer = {.isSkipped = answer.isSkipped, .isWanted = answer.isWanted}});
    if (answer.failure)
        entry.answer.failure = abridged(*answer.failure);
    m_byKey.emplace(entry.key, &entry.answer);
    m_bytes += bytesWithoutLog(entry);
    m_logBytes += entry.answer.printed().size();
    while (m_logBytes > kMostLogBytes)
        dropOldestLog();
    while (m_bytes > kMostBytes && m_entries.size() > 1)
        dropOldest();
    return entry.answer;
}

void VerdictCache::dropOldestLog() {
    if (std::optional<Failure>& failure = m_entries[m_withoutLogs++].answer.failure)
        m_logBytes -= std::exchange(failure->log, {}).size();
}

void VerdictCache::dropOldest() {
    if (m_withoutLogs == 0)
        dropOldestLog();
    --m_withoutLogs;
    m_bytes -= bytesWithoutLog(m_entries.front());
    m_byKey.erase(m_entries.front().key);
    m_entries.pop_front();
}

} // namespace fxsleuth::minifier
