#include "core/graph/source_info.h"

#include "core/support/text.h"

#include <fmt/format.h>

#include <charconv>
#include <ranges>

namespace fxsleuth {
namespace {

std::string_view metadataOf(const Node& node, std::string_view key) {
    if (!node.metadata)
        return {};
    const auto found = node.metadata->find(key);
    return found == node.metadata->end() ? std::string_view() : found->second;
}

int leadingNumber(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// Splits at commas outside brackets, since a path can be `layers.slice(0, 2, None)`.
std::vector<std::string_view> splitFields(std::string_view text) {
    std::vector<std::string_view> fields;
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '(' || text[i] == '[') {
            ++depth;
        } else if (text[i] == ')' || text[i] == ']') {
            --depth;
        } else if (text[i] == ',' && depth == 0) {
            fields.push_back(text.substr(start, i - start));
            start = i + 1;
        }
    }
    fields.push_back(text.substr(start));
    return fields;
}

/// Reads `File "model.py", line 12, in forward`.
std::optional<SourceFrame> parseFrameHeader(std::string_view line) {
    constexpr std::string_view kFile = "File \"";
    constexpr std::string_view kLine = "\", line ";
    constexpr std::string_view kFunction = ", in ";
    const size_t fileEnd = line.rfind(kLine);
    if (!line.starts_with(kFile) || fileEnd == std::string_view::npos || fileEnd < kFile.size())
        return std::nullopt;
    const std::string_view rest = line.substr(fileEnd + kLine.size());
    SourceFrame frame{.file = std::string(line.substr(kFile.size(), fileEnd - kFile.size())),
                      .line = leadingNumber(rest)};
    if (const size_t at = rest.find(kFunction); at != std::string_view::npos)
        frame.function = rest.substr(at + kFunction.size());
    return frame;
}

bool isInsideTorch(const SourceFrame& frame) {
    return frame.file.find("/torch/") != std::string::npos || frame.file.starts_with("torch/") ||
           frame.file.starts_with("<eval_with_key>");
}

} // namespace

std::vector<ModuleFrame> moduleStack(const Node& node) {
    std::vector<ModuleFrame> frames;
    for (const std::string_view entry : split(metadataOf(node, "nn_module_stack"), ';')) {
        const auto fields = splitFields(entry);
        if (fields.size() != 3)
            continue;
        const size_t at = fields[0].rfind('@');
        frames.push_back(
            {.path = std::string(fields[1]),
             .type = std::string(fields[2]),
             .call = at == std::string_view::npos ? 0 : leadingNumber(fields[0].substr(at + 1))});
    }
    return frames;
}

std::vector<SourceFrame> sourceStack(const Node& node) {
    std::vector<SourceFrame> frames;
    for (const std::string_view line : split(metadataOf(node, "stack_trace"), '\n')) {
        if (auto frame = parseFrameHeader(trim(line)))
            frames.push_back(std::move(*frame));
        else if (!frames.empty() && frames.back().code.empty())
            frames.back().code = trim(line);
    }
    return frames;
}

std::optional<SourceFrame> userSourceLine(const Node& node) {
    const std::vector<SourceFrame> frames = sourceStack(node);
    for (const SourceFrame& frame : std::views::reverse(frames)) {
        if (!isInsideTorch(frame))
            return frame;
    }
    return frames.empty() ? std::nullopt : std::optional(frames.back());
}

std::string formatSourceLine(const SourceFrame& frame) {
    return printable(
        fmt::format("{}:{}{}{}", frame.file, frame.line, frame.code.empty() ? "" : ": ", frame.code));
}

} // namespace fxsleuth
