#include "core/artifact/readers.h"
#include "core/graph/print.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::artifact {
namespace {

constexpr size_t kMaxListedItems = 4;
constexpr size_t kMaxShownText = 80;

std::string formatShortened(const Argument& value) {
    const auto* list = value.as<ArgumentList>();
    if (list == nullptr || list->size() <= kMaxListedItems)
        return formatArgument(value);
    std::string text = formatArgument(ArgumentList(list->begin(), list->begin() + kMaxListedItems));
    return text.insert(text.size() - 1, fmt::format(", ... {} in all", list->size()));
}

} // namespace

void Reading::addLine(std::string_view heading, const std::string& label, const std::string& line) {
    budget.spendBytes(label.size() + line.size());
    sectionOf(contents, heading).push_back(fmt::format("{} {}", printable(label), line));
}

Graph Reading::finish(GraphBuilder& builder, const std::string& label) {
    for (const std::string& line : builder.linesAbout(kQuantisationKey))
        addLine("Quantisation", label, line);
    if (const auto& unset = builder.unsetValues(); !unset.empty()) {
        contents.warnings.push_back(fmt::format("{} reads {} that nothing has written, first %{}",
                                                printable(label), countOf(unset.size(), "tensor"),
                                                unset.front()));
    }
    return builder.finish();
}

std::vector<std::string>& sectionOf(ArtifactContents& contents, std::string_view heading) {
    for (auto& [name, lines] : contents.sections) {
        if (name == heading)
            return lines;
    }
    return contents.sections.emplace_back(heading, std::vector<std::string>()).second;
}

std::string elementName(const Record& tensor, const char* field) {
    std::string name = tensor.enumerator(field, tensor.integer(field));
    if (name.empty())
        return fmt::format("type_{}", tensor.integer(field));
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return name;
}

std::string describe(std::initializer_list<Record> tables) {
    std::string text;
    for (const Record& table : tables) {
        for (const auto& [argument, field] : table.values()) {
            const auto* list = argument.value.as<ArgumentList>();
            if (list == nullptr || !list->empty())
                text += fmt::format("{}{}={}", text.empty() ? "" : ", ", argument.name,
                                    formatShortened(argument.value));
        }
    }
    return text;
}

std::string describeBytes(const Buffer& bytes) {
    if (bytes.size() > kMaxShownText)
        return formatSize(bytes.size());
    const std::string_view text = bytes.text().substr(0, bytes.text().find_last_not_of('\0') + 1);
    const bool isPlain =
        std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
    return isPlain && !text.empty() ? std::string(text) : formatSize(bytes.size());
}

} // namespace fxsleuth::artifact
