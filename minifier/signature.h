#pragma once

#include "core/converter/converter.h"

#include <unordered_set>

namespace fxsleuth::minifier {

/// What stays the same about a failure while the graph around its cause is cut away.
struct Signature {
    Failure::Kind kind = Failure::Kind::Convert;
    std::string stage;
    std::string type;
    std::string op;
    /// The first line without names, paths and numbers. Empty for a mismatch, whose type says it all.
    std::string message;

    bool operator==(const Signature&) const = default;

    /// Whether a smaller graph that fails with `other` shows this fault. It does if the two are equal, and
    /// also if it shows a mismatch nearer to its source: a wrong shape or a NaN that later operators turn
    /// into wrong finite numbers, or wrong numbers that they turn into wrong indices and back.
    bool admits(const Signature& other) const;
};

/// Makes the signatures of the failures of one graph and of its parts.
class Signer {
public:
    explicit Signer(const Graph& graph);
    /// Adds the names of another method.
    void learn(const Graph& graph);

    Signature sign(const Failure& failure) const;

private:
    std::string_view generalise(std::string_view word, bool keepsOperators) const;

    /// The names of nodes and values, without their numbering.
    std::unordered_set<std::string> m_names;
    std::unordered_set<std::string> m_operators;
};

} // namespace fxsleuth::minifier
