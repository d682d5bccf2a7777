#pragma once

#include "core/converter/converter.h"

#include <set>
#include <unordered_set>

namespace fxsleuth::minifier {

/// What stays the same about a failure while the graph around its cause is cut away. A failure that lists
/// several faults has the signature of the first.
struct Signature {
    Failure::Kind kind = Failure::Kind::Convert;
    std::string stage;
    std::string type;
    /// Empty unless a conversion failed: what a runtime blames depends on what was fused and delegated.
    std::string op;
    /// The first line without names, paths and numbers. Empty for a mismatch, whose type says it all.
    std::string message;
    /// The innermost calls, up to the first that recurs, since how that was reached depends on the graph.
    std::vector<std::string> frames;
    /// The operators of all the blamed nodes, where the converter could not say which one is at fault.
    std::set<std::string> suspects;

    /// Frames need only agree as far as both go, and suspects do not count.
    bool operator==(const Signature& other) const;

    /// Whether a smaller graph that fails with `other` shows this fault. It does if the two are equal, or
    /// differ only in which of the same suspects comes first, and also if it shows a mismatch nearer to its
    /// source: a wrong shape or a NaN that later operators turn into wrong finite numbers, or wrong numbers
    /// that they turn into wrong indices and back.
    bool admits(const Signature& other) const;
};

/// Makes the signatures of the failures of one graph and of its parts.
class Signer {
public:
    explicit Signer(const Graph& graph);
    /// Adds the names of another method.
    void learn(const Graph& graph);

    Signature sign(const Failure& failure) const;

    /// If `found` lists the sought fault after others, it comes back with that one first, and so signed by
    /// it. Otherwise it comes back as it is.
    Failure focusOn(const Failure& sought, Failure found) const;

private:
    std::string generaliseLine(std::string_view line, bool keepsOperators) const;
    std::string_view generalise(std::string_view word, bool keepsOperators) const;

    /// The names of nodes and values, without their numbering.
    std::unordered_set<std::string> m_names;
    std::unordered_set<std::string> m_operators;
    /// By node; the first method has first choice of names.
    std::unordered_map<std::string, std::string> m_operatorOf;
};

} // namespace fxsleuth::minifier
