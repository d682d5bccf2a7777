#include "minifier/trials/journal.h"

#include "core/support/full_disk.h"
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
    m_modelFiles.push_back(model.path());
    if (!model.options().inputsFile.empty())
        m_modelFiles.push_back(model.options().inputsFile);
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
    if (first.at("model") != modelDigest())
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
            m_answers.add(
                entry.at("candidate").get<std::string>(),
                {.failure = failure.is_null() ? std::nullopt : std::optional(decodeFailure(failure)),
                 .isSkipped = entry.at("skipped"),
                 .isWanted = entry.at("wanted")});
        }
    }
    for (const VerdictCache::Entry& entry : m_answers.entries())
        m_unrecalled.insert(entry.key);
} catch (const Error&) {
    failAsDamaged();
}

void Journal::failAsDamaged() const {
    throw Error("{} is damaged; leave out --resume to start again", m_path.string());
}

bool Journal::begin(std::map<std::string, std::string> versions) {
    versions.insert(m_codeDigests.begin(), m_codeDigests.end());
    const bool isCurrent = !hasVerdicts() || versions == m_versions;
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
    m_answers = {};
    m_unrecalled.clear();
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

void Journal::keep(const std::string& key, const Answer& answer) {
    append(encode(key, m_answers.add(key, answer)));
}

void Journal::keepBest(Best best) {
    m_best = {std::move(best.nodes), VerdictCache::abridged(best.failure)};
    append(encode(*m_best));
}

/// Not before it is needed, since it reads every weight, and a model that passes has no journal.
const std::string& Journal::modelDigest() {
    if (m_modelDigest.empty()) {
        for (const fs::path& file : m_modelFiles)
            m_modelDigest += digestOf(mapFile(file).bytes());
    }
    return m_modelDigest;
}

std::string Journal::header() {
    return lineOf({{"format", kFormat},
                   {"version", kJournalVersion},
                   {"model", modelDigest()},
                   {"options", m_options},
                   {"versions", m_versions},
                   {"flaky", m_isFlaky}});
}

void Journal::rewrite() {
    if (m_path.empty())
        return;
    AtomicFile file(m_path);
    file.write(header());
    for (const auto& [key, answer] : m_answers.entries())
        file.write(lineOf(encode(key, answer)));
    if (m_best)
        file.write(lineOf(encode(*m_best)));
    file.commit();
    m_rewrittenBytes = file.size();
    m_appendedBytes = 0;
    m_file = FileDescriptor(::open(m_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!m_file.isOpen())
        failToAppend();
}

void Journal::append(const Json& entry) {
    if (!m_file.isOpen())
        return;
    const std::string line = lineOf(entry);
    if (m_appendedBytes + line.size() > kMostAppendedBytes) {
        rewrite();
        return;
    }
    for (std::string_view left = line; !left.empty();) {
        const ssize_t written = ::write(m_file.get(), left.data(), left.size());
        if (written < 0 && errno != EINTR)
            failToAppend();
        left.remove_prefix(std::max<ssize_t>(written, 0));
    }
    m_appendedBytes += line.size();
}

void Journal::failToAppend() const {
    const std::error_code error(errno, std::generic_category());
    // Half a line would hide those that follow it.
    std::error_code ignored;
    fs::resize_file(m_path, m_rewrittenBytes + m_appendedBytes, ignored);
    failToWriteTo(fs::absolute(m_path).parent_path(), error);
}

} // namespace fxsleuth::minifier
