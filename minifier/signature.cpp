#include "minifier/signature.h"

#include "core/support/text.h"
#include "core/tensor/compare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace fxsleuth::minifier {
namespace {

// Enough to see past a helper that raises for its callers.
constexpr size_t kSignedFrames = 3;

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

/// "a.py:f" for "a.py:f:12".
std::string_view withoutLine(std::string_view frame) {
    const size_t last = frame.find_last_not_of("0123456789");
    return last != std::string_view::npos && frame[last] == ':' ? frame.substr(0, last) : frame;
}

std::vector<std::string> stableFrames(const Failure& failure) {
    // These strike wherever the stack or the memory happens to end.
    for (const char* name : {"RecursionError", "MemoryError"}) {
        if (failure.type == name || failure.message.starts_with(name))
            return {};
    }
    std::vector<std::string> frames;
    for (const std::string& frame : failure.frames) {
        // Code that was generated, as FX does from the graph, has a name and lines that change with it.
        const size_t end = frame.find(':');
        if (frame.starts_with('<') && end != std::string::npos && !frame.starts_with("<string>"))
            frames.emplace_back(withoutLine(frame).substr(end));
        else
            frames.push_back(frame);
        if (frames.size() == kSignedFrames ||
            std::ranges::count(failure.frames, withoutLine(frame), withoutLine) > 1)
            break;
    }
    return frames;
}

bool agreeApartFromBlame(const Signature& a, const Signature& b) {
    const auto [restOfA, restOfB] = std::ranges::mismatch(a.frames, b.frames);
    return a.kind == b.kind && a.stage == b.stage && a.type == b.type && a.message == b.message &&
           (restOfA == a.frames.end() || restOfB == b.frames.end());
}

} // namespace

bool Signature::operator==(const Signature& other) const {
    return op == other.op && agreeApartFromBlame(*this, other);
}

bool Signature::admits(const Signature& other) const {
    if (kind == Failure::Kind::Mismatch && other.kind == kind)
        return depthOf(other.type) >= depthOf(type);
    return (op == other.op || suspects.contains(other.op)) && agreeApartFromBlame(*this, other);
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
        m_operatorOf.emplace(node.name, node.op);
    }
}

Signature Signer::sign(const Failure& failure) const {
    Signature signature{.kind = failure.kind, .stage = failure.stage, .type = failure.type};
    if (failure.kind == Failure::Kind::Mismatch)
        return signature;
    if (failure.kind == Failure::Kind::Convert && !failure.op.empty()) {
        signature.op = failure.op;
        for (const std::string& node : failure.nodes) {
            if (const auto found = m_operatorOf.find(node); found != m_operatorOf.end())
                signature.suspects.insert(found->second);
        }
    }
    // Nodes are named after their operators. With none blamed, such a word may be all that tells two faults
    // apart.
    signature.message = generaliseLine(firstLine(failure.message), signature.op.empty());
    signature.frames = stableFrames(failure);
    return signature;
}

Failure Signer::focusOn(const Failure& sought, Failure found) const {
    const Signature wanted = sign(sought);
    const auto isWanted = [&](std::string_view line) {
        return generaliseLine(line, wanted.op.empty()) == wanted.message;
    };
    // If the first line says the same, then blame or frames are what tell the two apart.
    if (wanted.message.empty() || isWanted(firstLine(found.message)))
        return found;
    std::vector<std::string_view> lines = split(found.message, '\n');
    const auto fault = std::ranges::find_if(lines, isWanted);
    if (fault == lines.end())
        return found;
    const auto isDetail = [](std::string_view line) { return line.starts_with(' '); };
    std::rotate(lines.begin(), fault, std::find_if_not(fault + 1, lines.end(), isDetail));
    Failure focused = found;
    focused.message = fmt::to_string(fmt::join(lines, "\n"));
    focused.nodes = sought.nodes;
    focused.op = sought.op;
    return wanted.admits(sign(focused)) ? focused : found;
}

std::string Signer::generaliseLine(std::string_view line, bool keepsOperators) const {
    std::string words;
    for (auto start = line.begin(); start != line.end();) {
        const auto end = std::find_if_not(start, line.end(), isInWord);
        if (const std::string_view word = generalise({start, end}, keepsOperators); !word.empty())
            words.append(words.empty() ? "" : " ").append(word);
        start = std::find_if(end, line.end(), isInWord);
    }
    return words;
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
