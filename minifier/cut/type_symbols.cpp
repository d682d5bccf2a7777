#include "minifier/cut/type_symbols.h"

#include "core/graph/bodies.h"

namespace fxsleuth::minifier {
namespace {

using Texts = std::set<std::string>;

void collectTexts(const ValueType& type, Texts& texts) {
    if (!type.symbolic)
        return;
    texts.insert(type.symbolic->sizes.begin(), type.symbolic->sizes.end());
    texts.insert(type.symbolic->strides.begin(), type.symbolic->strides.end());
    texts.insert({type.symbolic->offset, type.symbolic->value});
}

void collectTexts(const Graph& graph, Texts& texts) {
    for (const auto& [name, type] : graph.types)
        collectTexts(type, texts);
    for (const Node& node : graph.nodes) {
        for (const Graph* body : bodiesOf(node))
            collectTexts(*body, texts);
    }
}

template <typename Typed>
std::vector<Expression> parseAllIn(const Typed& typed) {
    Texts texts;
    collectTexts(typed, texts);
    std::vector<Expression> expressions;
    for (const std::string& text : texts) {
        if (auto expression = parseSize(text))
            expressions.push_back(std::move(*expression));
    }
    return expressions;
}

std::set<std::string> symbolsOf(const std::vector<Expression>& expressions) {
    std::set<std::string> symbols;
    for (const Expression& expression : expressions)
        symbols.merge(expression.symbols());
    return symbols;
}

} // namespace

std::optional<Expression> parseSize(const std::string& text) {
    return text.empty() ? std::nullopt : Expression::tryParse(text);
}

std::vector<Expression> expressionsIn(const Graph& graph) {
    return parseAllIn(graph);
}

std::set<std::string> symbolsIn(const Graph& graph) {
    return symbolsOf(parseAllIn(graph));
}

std::set<std::string> symbolsIn(const ValueType& type) {
    return symbolsOf(parseAllIn(type));
}

} // namespace fxsleuth::minifier
