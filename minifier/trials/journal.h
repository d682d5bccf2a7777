#pragma once

#include "core/support/file_descriptor.h"
#include "minifier/node_set.h"
#include "minifier/trials/verdict_cache.h"

#include <set>

namespace fxsleuth::minifier {

inline constexpr std::string_view kJournalFile = "hunt.jsonl";

/// The verdicts of one hunt, in memory and, if the settings name one, in a file that survives a kill.
/// docs/formats.md describes it. Each method throws Error.
class Journal {
public:
    /// Once the file has grown by so much, it is written again from what is in memory.
    static constexpr size_t kMostAppendedBytes = 8'000'000;

    struct Best {
        NodeSet nodes;
        Failure failure;
    };

    /// Reads the file if the hunt resumes, and refuses one of another hunt. Writes nothing yet.
    Journal(const Model& model, const HuntSettings& settings);

    bool hasVerdicts() const { return !m_answers.entries().empty(); }
    /// Starts writing. Returns false if what was read came from other versions of the libraries or of the
    /// user's own code, and is dropped.
    bool begin(std::map<std::string, std::string> versions);
    /// Drops all that is known.
    void forget(bool isFlaky = false);
    /// Deletes the file, and its folder if begin() made it and it is empty.
    void remove();

    /// Null if there is none.
    const Answer* find(const std::string& key) const { return m_answers.find(key); }
    /// True once for each verdict that an earlier run left.
    bool recall(const std::string& key) { return m_unrecalled.erase(key) > 0; }
    void keep(const std::string& key, const Answer& answer);

    /// The latest set of nodes to become the best.
    const std::optional<Best>& best() const { return m_best; }
    void keepBest(Best best);

    bool isFlaky() const { return m_isFlaky; }

private:
    void read();
    void readEntries(std::istream& stream);
    [[noreturn]] void failAsDamaged() const;
    void append(const Json& entry);
    [[noreturn]] void failToAppend() const;
    void rewrite();
    std::string header();
    const std::string& modelDigest();

    fs::path m_path;
    /// The model and its inputs.
    std::vector<fs::path> m_modelFiles;
    std::string m_modelDigest;
    std::vector<std::string> m_options;
    std::map<std::string, std::string> m_versions;
    std::map<std::string, std::string> m_codeDigests;
    FileDescriptor m_file;
    size_t m_rewrittenBytes = 0;
    size_t m_appendedBytes = 0;
    bool m_hasMadeFolder = false;

    VerdictCache m_answers;
    std::set<std::string> m_unrecalled;
    std::optional<Best> m_best;
    bool m_isFlaky = false;
};

} // namespace fxsleuth::minifier
