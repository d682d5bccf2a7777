#include "minifier/trials/journal.h"

#include "core/support/text.h"
#include "minifier/arguments.h"
#include "minifier/stored.h"
#include "minifier/trials/digest.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <fcntl.h>
#include <fstream>

namespace fxsleuth::minifier {
namespace {

constexpr int kJournalVersion = 1;
constexpr std::string_view kFormat = "fxsleuth hunt";

std::string lineOf(const Json& entry) {
    return entry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json encode(const std::string& key, const Answer& answer) {
    return {{"candidate", key},
            {"failure", answer.failure ? encodeFailure(*answer.failure) : Json()},
            {"skipped", answer.isSkipped},
            {"wanted", answer.isWanted}};
}

Json encode(const Journal::Best& best) {
    return {{"best", best.nodes}, {"failure", encodeFailure(best.failure)}};
}

std::vector<std::string> optionsOf(const Model& model, const HuntSettings& settings) {
    // As they will read after a round trip, should they not be UTF-8.
    return Json::parse(lineOf(decidingArguments(model, settings)));
}

std::string digestOfFiles(const Model& model) {
    std::string digest = digestOf(mapFile(model.path()).bytes());
    if (!model.options().inputsFile.empty())
        digest += digestOf(mapFile(model.options().inputsFile).bytes());
    return digest;
}

/// Of the scripts that the options name. Any other file may be a log, which changes with every trial.
std::map<std::string, std::string> digestsOfCode(const std::vector<std::string>& options) {
    std::map<std::string, std::string> digests;
    const auto add = [&](const fs::path& file) {
        std::error_code ignored;
        if (fs::is_regular_file(file, ignored) && ::access(file.c_str(), R_OK) == 0 &&
            (file.extension() == ".py" || file.extension() == ".sh" || ::access(file.c_str(), X_OK) == 0))
            digests[file.string()] = digestOf(mapFile(file).bytes());
    };
    for (std::string option : options) {
        add(option);
        std::ranges::replace_if(
            option, [](char c) { return std::strchr("'\";&|()\t\n", c) != nullptr; }, ' ');
        std::ranges::for_each(split(option, ' '), add);
    }
    return digests;
}

Json parseLine(std::istream& stream) {
    std::string line;
    std::getline(stream, line);
    return Json::parse(line, nullptr, false);
}

bool isHeader(const Json& entry) {
    return entry.is_object() && entry.value("format", Json()) == Json(kFormat);
}

} // namespace

Journal::Journal(const Model& model, const HuntSettings& settings) : m_path(settings.journal) {
    if (m_path.empty())
        return;
    m_modelDigest = digestOfFiles(model);
    m_options = optionsOf(model, settings);
    m_codeDigests = digestsOfCode(m_options);
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(m_path, ignored)))
        return;
    std::ifstream stream;
    if (fs::is_regular_file(m_path, ignored))
        stream.open(m_path);
    if (!isHeader(parseLine(stream)))
        throw Error("{} is not a hunt that fxsleuth wrote; move it, or choose another folder",
                    m_path.string());
    if (settings.resumes)
        read();
}

void Journal::read() try {
    std::ifstream stream(m_path);
    const Json first = parseLine(stream);
    if (first.at("version") != kJournalVersion)
        throw Error("{} is from a newer fxsleuth; use that one, or leave out --resume", m_path.string());
    if (first.at("model") != m_modelDigest)
        throw Error("{} is a hunt in another model or with other inputs; leave out --resume",
                    m_path.string());
    if (std::vector<std::string> options = first.at("options"); options != m_options) {
        std::ranges::transform(options, options.begin(), quoteForShell);
        throw Error("{} is a hunt with other options; give the same again, or leave out --resume: {}",
                    m_path.string(), fmt::join(options, " "));
    }
    m_versions = first.at("versions");
    m_isFlaky = first.at("flaky");
    readEntries(stream);
} catch (const Json::exception&) {
    failAsDamaged();
}

void Journal::readEntries(std::istream& stream) try {
    // A kill may have cut the last line short.
    for (Json entry = parseLine(stream); entry.is_object(); entry = parseLine(stream)) {
        const Json& failure = entry.at("failure");
        if (entry.contains("best")) {
            m_best = Best{.nodes = entry.at("best"), .failure = decodeFailure(failure)};
        } else if (entry.contains("candidate")) {
            m_answers[entry.at("candidate")] = {
                .failure = failure.is_null() ? std::nullopt : std::optional(decodeFailure(failure)),
                .isSkipped = entry.at("skipped"),
                .isWanted = entry.at("wanted")};
        }
    }
} catch (const Error&) {
    failAsDamaged();
}

void Journal::failAsDamaged() const {
    throw Error("{} is damaged; leave out --resume to start again", m_path.string());
}

bool Journal::begin(std::map<std::string, std::string> versions) {
    versions.insert(m_codeDigests.begin(), m_codeDigests.end());
    const bool isCurrent = m_answers.empty() || versions == m_versions;
    m_versions = std::move(versions);
    if (!m_path.empty() && m_path.has_parent_path()) {
        m_hasMadeFolder = !fs::exists(m_path.parent_path());
        createFolder(m_path.parent_path());
    }
    isCurrent ? rewrite() : forget();
    return isCurrent;
}

void Journal::forget(bool isFlaky) {
    m_isFlaky = isFlaky;
    m_answers.clear();
    m_best.reset();
    rewrite();
}

void Journal::remove() {
    m_file = FileDescriptor();
    std::error_code ignored;
    fs::remove(m_path, ignored);
    if (m_hasMadeFolder)
        fs::remove(m_path.parent_path(), ignored);
}

const Answer* Journal::find(const std::string& key) const {
    const auto found = m_answers.find(key);
    return found == m_answers.end() ? nullptr : &found->second;
}

void Journal::keep(const std::string& key, const Answer& answer) {
    m_answers[key] = answer;
    append(encode(key, answer));
}

void Journal::keepBest(Best best) {
    append(encode(best));
    m_best = std::move(best);
}

std::string Journal::header() const {
    return lineOf({{"format", kFormat},
                   {"version", kJournalVersion},
                   {"model", m_modelDigest},
                   {"options", m_options},
                   {"versions", m_versions},
                   {"flaky", m_isFlaky}});
}

void Journal::rewrite() {
    if (m_path.empty())
        return;
    AtomicFile file(m_path, AtomicFile::Durability::Scratch);
    file.write(header());
    for (const auto& [key, answer] : m_answers)
        file.write(lineOf(encode(key, answer)));
    if (m_best)
        file.write(lineOf(encode(*m_best)));
    file.commit();
    m_file = FileDescriptor(::open(m_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!m_file.isOpen())
        throw Error("cannot write {}: {}", m_path.string(), std::strerror(errno));
}

void Journal::append(const Json& entry) {
    if (!m_file.isOpen())
        return;
    const std::string line = lineOf(entry);
    for (std::string_view left = line; !left.empty();) {
        const ssize_t written = ::write(m_file.get(), left.data(), left.size());
        if (written < 0 && errno != EINTR)
            throw Error("cannot write {}: {}", m_path.string(), std::strerror(errno));
        left.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

} // namespace fxsleuth::minifier
