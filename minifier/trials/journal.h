#pragma once

#include "core/support/file_descriptor.h"
#include "minifier/node_set.h"
#include "minifier/predicates/predicate.h"

namespace fxsleuth::minifier {

inline constexpr std::string_view kJournalFile = "hunt.jsonl";

/// The verdicts of one hunt, in memory and, if the settings name one, in a file that survives a kill.
/// docs/formats.md describes it. Each method throws Error.
class Journal {
public:
    struct Best {
        NodeSet nodes;
        Failure failure;
    };

    /// Reads the file if the hunt resumes, and refuses one of another hunt. Writes nothing yet.
    Journal(const Model& model, const HuntSettings& settings);

    bool hasVerdicts() const { return !m_answers.empty(); }
    /// Starts writing. Returns false if what was read came from other versions of the libraries or of the
    /// user's own code, and is dropped.
    bool begin(std::map<std::string, std::string> versions);
    /// Drops all that is known.
    void forget(bool isFlaky = false);
    /// Deletes the file, and its folder if begin() made it and it is empty.
    void remove();

    /// Null if there is none.
    const Answer* find(const std::string& key) const;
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
    void rewrite();
    std::string header() const;

    fs::path m_path;
    std::string m_modelDigest;
    std::vector<std::string> m_options;
    std::map<std::string, std::string> m_versions;
    std::map<std::string, std::string> m_codeDigests;
    FileDescriptor m_file;
    bool m_hasMadeFolder = false;

    std::map<std::string, Answer> m_answers;
    std::optional<Best> m_best;
    bool m_isFlaky = false;
};

} // namespace fxsleuth::minifier
