#include "viewers/stages/listing.h"

#include "core/graph/graph_index.h"

#include <cctype>

namespace fxsleuth::viewers {
namespace {

bool isWordCharacter(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_' || c == '.';
}

size_t endOfWord(std::string_view text) {
    return std::find_if_not(text.begin() + 1, text.end(), isWordCharacter) - text.begin();
}

size_t endOfString(std::string_view text) {
    size_t end = 1;
    while (end < text.size() && text[end] != '"')
        end += text[end] == '\\' ? 2 : 1;
    return end + 1;
}

Token firstToken(std::string_view text) {
    using Kind = Token::Kind;
    if (text[0] == '"') {
        // MLIR quotes some operators' names.
        const std::string_view string = text.substr(0, endOfString(text));
        return {text.substr(string.size()).starts_with('(') ? Kind::Operator : Kind::Literal, string};
    }
    if (text[0] == '%' || text[0] == '@')
        return {Kind::Value, text.substr(0, endOfWord(text))};
    if (!isWordCharacter(text[0]))
        return {Kind::Plain, text.substr(0, 1)};
    const std::string_view word = text.substr(0, endOfWord(text));
    const std::string_view rest = text.substr(word.size());
    if (rest.starts_with('['))
        return {Kind::Type, text.substr(0, std::min(text.find(']'), text.size() - 1) + 1)};
    if (word == "tensor" && rest.starts_with('<'))
        return {Kind::Type, text.substr(0, std::min(text.find('>'), text.size() - 1) + 1)};
    if (rest.starts_with('('))
        return {Kind::Operator, word};
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word == "None" || word == "True" ||
        word == "False")
        return {Kind::Literal, word};
    const bool isOfDialect =
        word.find('.') != std::string_view::npos && rest.starts_with(' ') && !rest.starts_with(" =");
    return {word == "return" || isOfDialect ? Kind::Keyword : Kind::Plain, word};
}

} // namespace

std::vector<Line> listingOf(const Stage& stage) {
    std::vector<Line> lines = stage.lines();
    if (!stage.text.empty() || !stage.graph)
        return lines;
    const Graph& graph = *stage.graph;
    // A stage with a note has nodes whose origin is unknown, and whose names may match the user's by chance.
    const bool isOwnOrigin = stage.note.empty();
    for (Line& line : lines) {
        if (isOwnOrigin && line.origins.empty() && !line.node.empty())
            line.origins = {line.node};
    }
    const GraphIndex index(graph);
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
        const Input& input = graph.inputs[i];
        OriginSet origins;
        if (input.isWeight()) {
            for (const size_t user : index.usersOf(input.name)) {
                const Node& node = graph.nodes[user];
                const std::vector<std::string> ofUser = isOwnOrigin ? originsOf(node) : node.origins;
                origins.insert(ofUser.begin(), ofUser.end());
            }
        } else {
            origins.insert(input.name);
        }
        lines[i].origins.assign(origins.begin(), origins.end());
    }
    lines.back().origins = {kReturnOrigin};
    return lines;
}

Listing plainListing(std::vector<Line> lines) {
    std::vector<RowStyle> styles(lines.size());
    for (size_t row = 0; row < styles.size(); ++row)
        styles[row].number = static_cast<int>(row + 1);
    return {.lines = std::move(lines), .styles = std::move(styles)};
}

std::vector<Token> tokenize(std::string_view line) {
    std::vector<Token> tokens;
    while (!line.empty())
        line.remove_prefix(tokens.emplace_back(firstToken(line)).text.size());
    return tokens;
}

} // namespace fxsleuth::viewers
