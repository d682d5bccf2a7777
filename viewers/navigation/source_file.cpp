#include "viewers/navigation/source_file.h"

#include "core/support/error.h"
#include "core/support/installation.h"
#include "core/support/text.h"

#include <QDir>
#include <QProcess>
#include <sys/stat.h>

#include <fcntl.h>

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxSourceBytes = 4 << 20;
constexpr size_t kMaxLines = 200'000;
constexpr size_t kMaxTailParts = 8;

/// Throws Error, with the reason as a clause.
std::string readText(const fs::path& path) {
    // Merely opening a device can act on it, and the file may become a pipe after this look.
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored))
        throw Error("it is not a regular file");
    const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status{};
    if (!file.isOpen() || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode))
        throw Error("it cannot be read");
    if (static_cast<size_t>(status.st_size) > kMaxSourceBytes)
        throw Error("it is larger than {}", formatSize(kMaxSourceBytes));
    // Not mapped, since an editor may cut the file short at any time.
    std::string text(status.st_size, '\0');
    if (!text.empty() && ::read(file.get(), text.data(), text.size()) != status.st_size)
        throw Error("it cannot be read");
    if (text.find('\0') != std::string::npos ||
        static_cast<size_t>(std::ranges::count(text, '\n')) > kMaxLines)
        throw Error("it is not source code");
    return text;
}

/// Most likely first.
std::vector<fs::path> candidatesFor(const fs::path& recorded, const SourcePlaces& places) {
    if (const auto chosen = places.located.find(recorded.string()); chosen != places.located.end())
        return {chosen->second};
    std::vector<fs::path> candidates{places.modelFolder / recorded};
    for (const auto& [other, chosen] : places.located) {
        const fs::path way = recorded.lexically_relative(fs::path(other).parent_path());
        candidates.push_back((chosen.parent_path() / way).lexically_normal());
    }
    // A project that was copied together with its model.
    fs::path tail = recorded.filename();
    fs::path rest = recorded.parent_path();
    for (size_t parts = 0; parts < kMaxTailParts && rest.has_relative_path(); ++parts) {
        candidates.push_back(places.modelFolder / tail);
        tail = rest.filename() / tail;
        rest = rest.parent_path();
    }
    // Our own copy of a library, such as torch, if its file is named from the package down.
    constexpr std::string_view kPackages = "site-packages/";
    const size_t packages = recorded.native().rfind(kPackages);
    const fs::path inPackages = packages == std::string::npos
                                    ? recorded.native()
                                    : recorded.native().substr(packages + kPackages.size());
    if (inPackages.is_relative() && inPackages.has_parent_path()) {
        const QDir libraries(installation::tool("python").parent_path().parent_path() / "lib");
        for (const QFileInfo& python : libraries.entryInfoList({"python3*"}, QDir::Dirs))
            candidates.push_back(python.filesystemFilePath() / kPackages / inPackages);
    }
    return candidates;
}

/// By their numbers.
std::map<int, SourceLine> recordedLines(const std::string& file, const Graph& model) {
    std::map<int, SourceLine> lines;
    for (const Node& node : model.nodes) {
        for (const SourceFrame& frame : sourceStack(node)) {
            if (frame.file != file)
                continue;
            SourceLine& line = lines.try_emplace(frame.line, frame.line, frame.code).first->second;
            std::ranges::move(originsOf(node), std::back_inserter(line.origins));
        }
    }
    return lines;
}

/// Finds recorded lines in a file that may have been edited since.
class LineFinder {
public:
    explicit LineFinder(const std::vector<SourceLine>& lines) : m_count(static_cast<int64_t>(lines.size())) {
        for (size_t row = 0; row < lines.size(); ++row)
            m_rows[trim(lines[row].text)].push_back(static_cast<int64_t>(row));
    }

    /// The nearest row with that code. With no code on record, the number must be trusted.
    std::optional<size_t> find(int number, std::string_view code) const {
        const int64_t row = number - 1LL;
        if (code.empty())
            return row >= 0 && row < m_count ? std::optional<size_t>(row) : std::nullopt;
        const auto found = m_rows.find(code);
        if (found == m_rows.end())
            return std::nullopt;
        const std::vector<int64_t>& rows = found->second;
        const auto after = std::ranges::lower_bound(rows, row);
        const bool isBefore =
            after == rows.end() || (after != rows.begin() && row - after[-1] < *after - row);
        return isBefore ? after[-1] : *after;
    }

private:
    int64_t m_count;
    std::unordered_map<std::string_view, std::vector<int64_t>> m_rows;
};

SourceFile readSource(const fs::path& path, const SourceFrame& frame) {
    SourceFile file{.state = SourceFile::State::Changed, .path = path};
    const std::string text = readText(path);
    for (std::string_view line : split(text, '\n')) {
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        file.lines.push_back({static_cast<int>(file.lines.size()) + 1, std::string(line)});
    }

    const LineFinder finder(file.lines);
    file.row = finder.find(frame.line, frame.code);
    if (file.row)
        file.state = file.lines[*file.row].number == frame.line ? SourceFile::State::Matches
                                                                : SourceFile::State::Moved;
    else
        file.row = finder.find(frame.line, "");
    return file;
}

/// How the editors that are known to take a line take it.
std::vector<std::string> placeArgumentsFor(const std::string& editor) {
    const auto isAmong = [&](std::string_view names) {
        return std::ranges::count(split(names, ' '), editor) > 0;
    };
    if (isAmong("code code-insiders codium cursor"))
        return {"--goto", "{file}:{line}"};
    if (isAmong("subl zed"))
        return {"{file}:{line}"};
    if (isAmong("kate kwrite pycharm geany"))
        return {"--line", "{line}", "{file}"};
    if (isAmong("gedit gnome-text-editor gvim emacs emacsclient"))
        return {"+{line}", "{file}"};
    return {"{file}"};
}

} // namespace

SourceFile loadSource(const SourceFrame& frame, const Graph& model, const SourcePlaces& places) {
    SourceFile best;
    for (const fs::path& candidate : candidatesFor(frame.file, places)) {
        std::error_code error;
        const fs::path path = fs::canonical(candidate, error);
        if (error || best.state == SourceFile::State::Matches)
            continue;
        try {
            if (SourceFile file = readSource(path, frame); file.state < best.state)
                best = std::move(file);
        } catch (const Error& obstacle) {
            if (best.state == SourceFile::State::Missing && best.obstacle.empty())
                best.obstacle = obstacle.what();
        }
    }
    std::map<int, SourceLine> recorded = recordedLines(frame.file, model);
    if (best.state == SourceFile::State::Missing) {
        for (auto& [number, line] : recorded) {
            if (number == frame.line)
                best.row = best.lines.size();
            best.lines.push_back(std::move(line));
        }
    } else {
        const LineFinder finder(best.lines);
        for (auto& [number, line] : recorded) {
            if (const std::optional<size_t> row = finder.find(number, line.text))
                std::ranges::move(line.origins, std::back_inserter(best.lines[*row].origins));
        }
    }
    // A line is in a node's stack several times where modules of one class nest.
    for (SourceLine& line : best.lines) {
        std::ranges::sort(line.origins);
        line.origins.erase(std::unique(line.origins.begin(), line.origins.end()), line.origins.end());
    }
    return best;
}

std::vector<std::string> editorArguments(std::string_view command, const fs::path& file, int line) {
    // An editor may act on other kinds of file, such as a workspace. A leading slash rules out an option.
    if (!file.is_absolute() || file.extension() != ".py")
        throw Error("{} is not a .py file; open it yourself if you trust it", file.string());
    std::vector<std::string> words;
    for (const QString& word : QProcess::splitCommand(QString::fromUtf8(command)))
        words.push_back(word.toStdString());
    const auto namesFile = [](const std::string& word) { return word.find("{file}") != std::string::npos; };
    if (words.empty() || namesFile(words.front()))
        throw Error("the editor's command must start with a program, as in: code --goto {{file}}:{{line}}");
    if (std::ranges::none_of(words, namesFile))
        std::ranges::move(placeArgumentsFor(fs::path(words.front()).filename()), std::back_inserter(words));
    for (std::string& word : words) {
        if (namesFile(word) && word.find(' ') != std::string::npos)
            throw Error("a shell could run parts of the file's name; make {{file}} an argument of its own");
        word = replaceAll(replaceAll(word, "{line}", std::to_string(line)), "{file}", file.string());
    }
    return words;
}

} // namespace fxsleuth::viewers
