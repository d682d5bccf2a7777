#include "minifier/signature.h"

#include "core/support/text.h"
#include "core/tensor/compare.h"

#include <algorithm>
#include <cctype>

namespace fxsleuth::minifier {
namespace {

/// "add" for "add_12_1".
std::string_view withoutNumbering(std::string_view name) {
    while (true) {
        const size_t last = name.find_last_not_of("0123456789");
        if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_')
            return name;
        name = name.substr(0, last);
    }
}

bool isInWord(unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || c == '_' || c == '.' || c == '/' || c == '-';
}

int depthOf(std::string_view difference) {
    if (difference == nameOf(Difference::Shape))
        return 2;
    return difference == nameOf(Difference::NonFinite) ? 1 : 0;
}

} // namespace

bool Signature::admits(const Signature& other) const {
    if (kind == Failure::Kind::Mismatch && other.kind == kind)
        return depthOf(other.type) >= depthOf(type);
    return *this == other;
}

Signer::Signer(const Graph& graph) : m_names{"clone"} {
    learn(graph);
}

void Signer::learn(const Graph& graph) {
    for (const auto& [name, type] : graph.types)
        m_names.emplace(withoutNumbering(name));
    for (const Node& node : graph.nodes) {
        m_names.emplace(withoutNumbering(node.name));
        m_operators.emplace(shortOperatorName(node.op));
    }
}

Signature Signer::sign(const Failure& failure) const {
    Signature signature{.kind = failure.kind, .stage = failure.stage, .type = failure.type};
    if (failure.kind == Failure::Kind::Mismatch)
        return signature;
    signature.op = failure.op;
    const std::string_view line = firstLine(failure.message);
    for (auto start = line.begin(); start != line.end();) {
        const auto end = std::find_if_not(start, line.end(), isInWord);
        // Nodes are named after their operators. With none blamed, such a word may be all that tells two
        // faults apart.
        const std::string_view word = generalise({start, end}, failure.op.empty());
        if (!word.empty())
            signature.message.append(signature.message.empty() ? "" : " ").append(word);
        start = std::find_if(end, line.end(), isInWord);
    }
    return signature;
}

std::string_view Signer::generalise(std::string_view word, bool keepsOperators) const {
    word = word.substr(0, word.find_last_not_of(".-") + 1);
    word.remove_prefix(std::min(word.find_first_not_of(".-"), word.size()));
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0 ||
        word.find('/') != std::string_view::npos || word.ends_with(".pt2"))
        return {};
    const std::string_view stem = withoutNumbering(word);
    const bool isOperator = keepsOperators && m_operators.contains(std::string(stem));
    return m_names.contains(std::string(stem)) && !isOperator ? std::string_view() : stem;
}

} // namespace fxsleuth::minifier
